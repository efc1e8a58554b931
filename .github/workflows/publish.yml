name: Publish to the Comfy Registry

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  publish:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Check the release's details
        shell: python
        run: |
          import os, sys, tomllib

          with open("pyproject.toml", "rb") as file:
              config = tomllib.load(file)
          if not (config["project"]["urls"].get("Repository") and config["tool"]["comfy"]["PublisherId"]):
              sys.exit("Set Repository and PublisherId in pyproject.toml: see docs/contributing.md.")
          if os.environ["GITHUB_REF_NAME"] != "v" + config["project"]["version"]:
              sys.exit("The tag does not match the version in pyproject.toml.")
      - uses: Comfy-Org/publish-node-action@v1
        with:
          personal_access_token: ${{ secrets.REGISTRY_ACCESS_TOKEN }}
