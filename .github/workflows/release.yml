name: Release

# Publishes each package whose version is not on npm yet. Set the versions first: `pnpm version-packages`.
# npm gives a trusted publisher only to a package that exists, so publish each first version by hand, from the
# artifact `tarballs`. Provenance needs a public repository.
on: workflow_dispatch

permissions: {}

concurrency: release

jobs:
  pack:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Install what the tests need and the runner lacks, since none is skipped in CI
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >>"$GITHUB_PATH"
      - run: npx --yes pnpm test
      - name: Pack, naming this repository as the source that provenance will attest
        run: |
          for folder in packages/core apps/*; do
            (cd "$folder" && npm pkg set repository.type=git "repository.directory=$folder" \
              "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git")
            npx --yes pnpm --dir "$folder" pack --pack-destination "$RUNNER_TEMP/tarballs"
          done
      - uses: actions/upload-artifact@v5
        with:
          name: tarballs
          path: ${{ runner.temp }}/tarballs

  # Only this job can publish, and it runs none of the dependencies' code.
  publish:
    needs: pack
    runs-on: ubuntu-latest
    environment: npm
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/download-artifact@v6
        with:
          name: tarballs
      - run: |
          for tarball in ./*.tgz; do
            release=$(tar -xOf "$tarball" package/package.json | jq -r '.name + "@" + .version')
            if [ -n "$(npm view "$release" version 2>/dev/null)" ]; then continue; fi
            npm publish "$tarball" --provenance --access public
          done
