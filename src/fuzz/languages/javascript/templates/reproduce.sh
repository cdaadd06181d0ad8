default_node={{node}}
[ -x "$default_node" ] || default_node=node
"${NODE:-$default_node}" --no-warnings "$finding/runner/reproduce.cjs"
status=$?
case $status in
0 | 1) exit $status ;;
# It was ended for a hang, ran out of memory, or crashed.
134 | 137 | 139) exit 1 ;;
*) exit 2 ;;
esac
