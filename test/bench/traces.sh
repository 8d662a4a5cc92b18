#!/usr/bin/env bash
# Prints the tables of docs/results.md.
# usage: traces.sh FORESAIL TRACES
set -euo pipefail
foresail=$1 traces=$2

# One replica serves a twentieth of the training part's mean load.
capacity() {
	awk -F, 'NR > 1 { load[n++] = $2 } END { n = int(n * 7 / 10); for (i = 0; i < n; i++) sum += load[i]; printf "%.17g", sum / n / 20 }' "$1"
}

echo '| Trace | Mean replicas | Unserved load | Covered | Pod starts | Cost gain | Unserved gain |'
for trace in "$traces"/*.csv; do
	"$foresail" replay "$trace" --replica-capacity "$(capacity "$trace")" --policy foresail,hpa |
		awk -v trace="$(basename "$trace" .csv)" '
			$1 == "hpa" { split($0, hpa) }
			$1 == "foresail" { split($0, ours) }
			END {
				printf "| %s ", trace
				for (i = 3; i <= 6; i++) printf "| %s (%s) ", ours[i], hpa[i]
				print "| " ours[7] " | " ours[8] " |"
			}'
done

for trace in nasa-http worldcup98; do
	printf '\n%s\n' "$trace"
	"$foresail" backtest "$traces/$trace.csv" --model auto,naive --horizon 5
done
