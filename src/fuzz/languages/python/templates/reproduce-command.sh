python={{python}}
[ -x "$python" ] || python=python3
command -v "${PYTHON:-$python}" >/dev/null || exit 2
{{atheris}}PYTHONHASHSEED=0 PYTHONUTF8=1 exec "${PYTHON:-$python}" "$finding/reproduce.py"
