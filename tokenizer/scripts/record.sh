#!/bin/sh
# Records unicode_tables.go and testdata/ again from the `tokenizers` of $LAYA_TEST_PYTHON.
set -eu
cd "$(dirname "$0")/.."
python() { "${LAYA_TEST_PYTHON:?name a Python that has tokenizers}" -B "$@"; }

tables=$(python scripts/record_unicode.py)
printf '%s\n' "$tables" >unicode_tables.go
for kind in english multilingual; do
	python scripts/make_tokenizer.py $kind testdata/$kind.json
	python scripts/oracle.py varied 200 testdata/$kind.json >testdata/$kind.jsonl
done
python scripts/oracle.py random 60 >testdata/random.jsonl
