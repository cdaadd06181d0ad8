# Ends Faultline's programs once Faultline has gone, however it went. Each line of input lists the process groups
# that are running, and the input ends when Faultline does. $1 is a variable that all its programs inherit.

groups=
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done

# Linux only: those that left their group, or started too late to be listed. They may fork meanwhile.
for _ in 1 2 3; do
  strays=$(grep -lsF -e "$1=" /proc/[0-9]*/environ | cut -d/ -f3)
  [ -n "$strays" ] || break
  kill -s KILL $strays
done
