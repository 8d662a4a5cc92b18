#!/usr/bin/env bash
# Prints the path of each named tool, fetching or building it first if the
# cache lacks it. Needs no root. FORESAIL_TOOLS moves the cache.
set -euo pipefail
shopt -s inherit_errexit

cd "$(dirname "$0")/.."
cache=${FORESAIL_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/foresail}

# Each installer takes the directory to fill, then what to put in it.

from_conda() {
	local dir=$1 client
	shift
	client=$(command -v micromamba || command -v mamba || command -v conda) || {
		echo "fetching $* needs micromamba, mamba or conda on PATH" >&2
		return 1
	}
	"$client" create --quiet --yes --prefix "$dir" --override-channels --channel conda-forge "$@"
}

# Unpacks the package instead of installing it, which would start its daemon.
from_debian() {
	local dir=$1 package=$2
	local apt=(apt-get -qq -o "Dir::State::lists=$dir/apt/lists" -o "Dir::Cache=$dir/apt/cache" -o "APT::Sandbox::User=$(id -un)")
	mkdir -p "$dir/apt/lists/partial" "$dir/apt/cache"
	"${apt[@]}" update
	(cd "$dir/apt" && "${apt[@]}" download "$package")
	dpkg -x "$dir"/apt/*.deb "$dir"
	rm -r "$dir/apt"
}

from_go_mod() {
	local dir=$1 version=$2
	CGO_ENABLED=0 go build -ldflags "-s -w -X k8s.io/component-base/version.gitVersion=$version" -o "$dir/" \
		go.etcd.io/etcd/server/v3 k8s.io/kubernetes/cmd/kube-apiserver k8s.io/kubernetes/cmd/kube-controller-manager
	mv "$dir/server" "$dir/etcd"
}

# provide DIR FILE INSTALLER ARGS... prints DIR/FILE once INSTALLER has filled DIR.
provide() (
	dir=$cache/$1 file=$2 installer=$3
	shift 3
	mkdir -p "$cache"
	exec 9>"$dir.lock"
	flock 9
	if [[ ! -e $dir/.complete ]]; then
		echo "fetching ${dir##*/} into $cache" >&2
		rm -rf "$dir"
		"$installer" "$dir" "$@" >&2
		touch "$dir/.complete"
	fi
	echo "$dir/$file"
)

for tool in "$@"; do
	case $tool in
	etcd | kube-apiserver | kube-controller-manager)
		version=$(go list -m -f '{{.Version}}' k8s.io/kubernetes)
		provide "kubernetes-$version" "$tool" from_go_mod "$version"
		;;
	kube-apiserver-1.34 | kube-controller-manager-1.34)
		provide kubernetes-1.34 "bin/${tool%-1.34}" from_conda kubernetes-server=1.34
		;;
	minio) provide minio-2025.01 bin/minio from_conda minio-server=2025.01 ;;
	weed) provide seaweedfs-4.18 bin/weed from_conda seaweedfs=4.18 ;;
	prometheus | promtool) provide prometheus "usr/bin/$tool" from_debian prometheus ;;
	influxd) provide influxdb usr/bin/influxd from_debian influxdb ;;
	python) provide pyarrow-25 bin/python from_conda python=3.11 pyarrow=25 ;;
	python-peers) provide peers bin/python from_conda python=3.11 pytorch-cpu scikit-learn statsmodels lightgbm pandas ;;
	python-statsforecast) provide statsforecast bin/python from_conda python=3.11 statsforecast pandas ;;
	golangci-lint) provide golangci-lint-2.12 bin/golangci-lint from_conda golangci-lint=2.12 ;;
	helm) provide helm-4.2 bin/helm from_conda kubernetes-helm=4.2 ;;
	*)
		echo "test/fetch.sh knows no tool named $tool" >&2
		exit 2
		;;
	esac
done
