#!/bin/sh
# Writes .env beside the Compose file. It never replaces one: the database and its backups depend on these values.
set -eu
cd "$(dirname "$0")"
if [ -e .env ]; then
  echo "$PWD/.env exists already, and was left as it is." >&2
  exit 1
fi
umask 077
for name in POSTGRES_PASSWORD DATABASE_PASSWORD BROKER_PASSWORD MEMPLATFORM_SECRET_KEY MEMPLATFORM_FINGERPRINT_KEY; do
  echo "$name=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')"
done >.env
echo "Wrote $PWD/.env. Keep a copy with your backups."
