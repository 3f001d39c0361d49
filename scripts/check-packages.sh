#!/usr/bin/env bash
# Installs the packages as users do, outside the checkout, and makes each do its main job: its demo.
# Usage: scripts/check-packages.sh [BIN_FOLDER_OF_ANOTHER_NODE…]. The git installs take the last commit.
set -euo pipefail
cd "$(dirname "$0")/.."
export npm_config_yes=true
repository=$PWD
apps=(cli-runner agent-comms agentic-orchestrator)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Runs a step, and shows its output only if it fails.
step() {
  echo "- $1"
  shift
  "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log"; exit 1; }
}
demo() { (cd "apps/$1" && TROIKA_PREFIX=$2 node --import tsx demo/main.ts); }
in_new_project() { mkdir "$1" && (cd "$1" && echo '{"private":true,"type":"module"}' >package.json && "${@:2}"); }
tarball() { echo "$scratch"/troika-mcp-"$1"-*.tgz; }

is_light() {
  local folder=$1/lib/node_modules/@troika-mcp/cli-runner
  du -sk "$folder"
  (($(du -sk "$folder" | cut -f1) < 2900)) &&
    [[ -z $(find "$folder" -name '*.node' -o -name binding.gyp -o -path "$folder/node_modules") ]] &&
    ! grep -E '"(pre|post)?install":' "$folder/package.json"
}

use_libraries() {
  npm install "$(tarball core)" "$(tarball agent-comms)" @types/node@20 zod@4 &&
    cp "$repository/scripts/library-use.mts" use.ts &&
    sed -n '/^```ts/,/^```/{/^```/!p}' "$repository/packages/core/README.md" >napper.ts &&
    "$repository/node_modules/.bin/tsc" --strict --module nodenext --types node use.ts napper.ts &&
    XDG_STATE_HOME=$PWD node use.js &&
    XDG_STATE_HOME=$PWD node napper.js call nap --seconds 0 &&
    XDG_CONFIG_HOME=$PWD node napper.js init --client codex --hooks
}

step 'build' npx pnpm build
for folder in packages/core "${apps[@]/#/apps/}"; do
  step "pack $folder" npx pnpm --dir "$folder" pack --pack-destination "$scratch"
  step "publint $folder" npx publint run "$(tarball "${folder#*/}")" --strict
done

own_path=$PATH
for bin in "$(dirname "$(command -v node)")" "$@"; do
  PATH=$bin:$own_path
  version=$(node --version)
  for app in "${apps[@]}"; do
    prefix=$scratch/$version/$app
    step "Node $version: install $app alone" npm install --global --prefix "$prefix" "$(tarball "$app")"
    step "Node $version: $app does its job" demo "$app" "$prefix"
  done
  step "Node $version: cli-runner is under 3 MB, with no native code or install script" is_light "$scratch/$version/cli-runner"
done

# These run on the last Node given. From 22 on, SQLite comes prebuilt.
step "Node $version: the libraries type-check and run" in_new_project "$scratch/libraries" use_libraries
step "Node $version: install from git, globally" npm install --global --install-links --prefix "$scratch/global" "git+file://$repository"
for app in "${apps[@]}"; do step "Node $version: $app from git does its job" demo "$app" "$scratch/global"; done

PATH=$own_path
step "Node $(node --version): install from git, in a project" in_new_project "$scratch/project" npm install "git+file://$repository"
for app in "${apps[@]}"; do step "$app starts" "$scratch/project/node_modules/.bin/$app" list; done
