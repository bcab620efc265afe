#!/usr/bin/env bash
# Install graphfill into a clean environment outside the checkout, and make a map and a report.
# Usage: scripts/check_install.sh wheel|git [PYTHON]. Needs uv. Both routes take the last commit.
# The install is read-only. Root ignores that, so root runs the pipeline as `nobody`.
set -euo pipefail
route=$1
python=${2:-python3}
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
environment="$scratch/environnement à part"
home="$scratch/chez moi"

uv venv --quiet --python "$python" "$environment"
case $route in
wheel)
    git clone --quiet "$checkout" "$scratch/clone"
    uv build --quiet --python "$python" --out-dir "$scratch/dist" "$scratch/clone"
    uv pip install --quiet --python "$environment" "$scratch"/dist/*.whl
    ;;
git) uv pip install --quiet --python "$environment" "git+file://${checkout// /%20}" ;;
*) echo "The route is wheel or git." >&2 && exit 2 ;;
esac

mkdir -p "$home/empty mirror"
find "$environment" -type d -exec chmod a-w {} +
as_user=(env -u XDG_CACHE_HOME HOME="$home" GRAPHFILL_MIRROR="$home/empty mirror")
if [[ $EUID == 0 ]]; then
    chmod a+rx "$scratch"
    chown -R nobody "$home"
    as_user=(runuser --user nobody -- "${as_user[@]}")
fi
graphfill() { "${as_user[@]}" "$environment/bin/graphfill" "$@"; }

cd "$home"
graphfill init "mon réseau"
cd "mon réseau"
graphfill impute data/examples/roads.csv --readings data/examples/counts.csv \
    -o flows.csv --plot map.html
grep -q estimated flows.csv
grep -q "Bokeh" map.html
run=(run --cores 2 --config scale=smoke only=roads "flows={methods: [FlowSSL, RRQR]}"
    "datasets={roads: {task: flows, path: data/examples/roads.csv, flows: synthetic}}")
graphfill "${run[@]}" --quiet rules progress
grep -q "data:image/png" results/report.html
[[ $(graphfill "${run[@]}" 2>&1) == *"Nothing to be done"* ]]
[[ -n $(find "$home" -name '*.nbc') ]]
echo "The $route install gives the map and the report on $("$environment/bin/python" --version)."
