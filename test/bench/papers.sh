#!/usr/bin/env bash
# Repeats the papers' forecasting experiments with foresail backtest.
# usage: papers.sh FORESAIL [dang-quang|bali|candlestick|zhu|al-qassem]...
set -euo pipefail

foresail=$1
shift
(($#)) || set -- dang-quang bali candlestick zhu al-qassem
traces=${FORESAIL_SHARED:-$(dirname "$0")/../../../shared}/traces

backtest() { "$foresail" backtest --retrain 0 "$@"; }

# The thesis takes the first minutes of the World Cup, and trains on three quarters of them.
world_cup_start() {
	local minutes=$1
	shift
	head -n $((minutes + 1)) "$traces/worldcup98.csv" | backtest - --horizon 1 --train-fraction 0.75 "$@"
}

for paper in "$@"; do
	printf '\n== %s\n' "$paper"
	case $paper in
	dang-quang)
		backtest "$traces/nasa-http.csv" --model naive,arima,lstm,bilstm --set arima.order=aic --train-fraction 0.7
		backtest "$traces/worldcup98.csv" --model naive,arima,lstm,bilstm --set arima.p=4 --set arima.q=0 --train-fraction 0.7
		;;
	bali)
		for minutes in 10000 20000 40000; do
			world_cup_start $minutes --model naive,arima,lstm,svr,forest,dglm,ensemble --set arima.log=true --set lstm.window=30 \
				--set forest.relative=false --set forest.window=30 --set forest.trees=150 --set forest.depth=10 --set ensemble.select=false
		done
		;;
	candlestick) backtest "$traces/nasa-http.csv" --model lstm --set candlestick=true --horizon 1 --train-fraction 0.7 ;;
	zhu)
		# Three weeks of hours, and then two days.
		head -n 553 "$traces/wikipedia-en-main-page.csv" | backtest - --horizon 1 --train-fraction 0.9131 \
			--model naive,arima,lstm,bilstm --set arima.order=aic --set lstm.variant=zhu --set bilstm.variant=zhu
		;;
	al-qassem)
		machines=("$traces"/bitbrains/*.csv)
		for signal in cpu memory; do
			unseen=("${machines[@]:0:10}" --signal "$signal" --horizon 1 --train-fraction 0.7 --set forest.unseen=true)
			backtest "${unseen[@]}" --model naive,linear,forest --set linear.unseen=true --set linear.signals=cpu+memory+network-in+network-out
			echo "-- on levels, as in the paper"
			backtest "${unseen[@]}" --model forest --set forest.relative=false
		done
		;;
	*)
		echo "papers.sh knows no experiment named $paper" >&2
		exit 2
		;;
	esac
done
