#!/usr/bin/env bash
# Prints the CPU seconds of each command on generated history of a few lengths.
# usage: commands.sh FORESAIL
set -euo pipefail
foresail=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

lengths=(2 28 280)
for days in "${lengths[@]}"; do
	mkdir "$days"
	awk -v minutes=$((days * 1440)) 'BEGIN {
		srand(1)
		print "timestamp,requests,memory_mib"
		for (i = 0; i < minutes; i++) {
			load = 200 + 120 * sin(i / 229.2) + 60 * (i % 60 < 3) + 40 * rand()
			printf "%d,%.1f,%.1f\n", 1767225600 + 60 * i, load, 300 + load / 2 + 30 * rand()
		}
	}' >"$days/shop.csv"
done

TIMEFORMAT='%U %S'
echo "| Days of minutes: ${lengths[*]} |"
for command in "inspect shop.csv" "import shop.csv" train models "explain shop.csv" "backtest shop.csv" \
	"replay shop.csv --report report.html" "demo --trace shop.csv"; do
	printf '| %s ' "$command"
	for days in "${lengths[@]}"; do
		read -ra words <<<"$command"
		(cd "$days" && time "$foresail" "${words[@]}" >/dev/null 2>&1) 2>&1 | awk '{ printf "| %.2f ", $1 + $2 }'
	done
	echo '|'
done
