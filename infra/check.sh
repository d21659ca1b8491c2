#!/bin/sh
# Checks the infra files without touching a cloud. Needs terraform and hadolint on the PATH.
# Arguments go to `terraform init`, such as -plugin-dir=DIR for a provider that is already here.
set -eu
cd "$(dirname "$0")"
export CHECKPOINT_DISABLE=1
hadolint Dockerfile
terraform -chdir=terraform fmt -check
terraform -chdir=terraform init -backend=false -input=false "$@" >/dev/null
terraform -chdir=terraform validate
