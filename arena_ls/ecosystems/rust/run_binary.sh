# Cargo starts each test binary through this. The results go to files beside it, so that nothing
# that a test prints can be taken for one.
case $1 in *rustdoctest* | */rust_out*) exec "$@" ;; esac
binary=$1
to=${0%/*}/${binary##*/}
: > "$to.out"

if grep -q 'Write logs to the specified file' "$binary"; then
  "$@" --list > "$to.list" 2>> "$to.out"
  : > "$to.log"
  "$@" --logfile "$to.log" >> "$to.out" 2>&1
  status=$?
  listed=$(grep -c -E ': (test|bench|benchmark)$' "$to.list")
  if [ "$(grep -c -E '^(ok|failed|ignored)[ :]' "$to.log")" -lt "$listed" ]; then
    # A crash ends whichever tests are running. Alone, each has the same result every time.
    [ "$status" = 0 ] && status=101
    while read -r name kind; do
      name=${name%:}
      case $kind in test | bench*) ;; *) continue ;; esac
      grep -q -E "^(ok|failed|ignored)(: .*)? $name\$" "$to.log" && continue
      : > "$to.one"
      "$binary" --exact "$name" --logfile "$to.one" >> "$to.out" 2>&1 < /dev/null
      cat "$to.one" >> "$to.log"
    done < "$to.list"
  fi
else
  # A harness of the project's own has only its exit status.
  "$@" >> "$to.out" 2>&1
  status=$?
fi
echo "$status" > "$to.status"
cat "$to.out" >&2
exit "$status"
