#!/bin/sh
# Fuzz one reader, starting from its small files in testdata.
#
#     fuzz/run.sh pdb|mmcif|gro|psf|prmtop|xtc|trr|dcd|netcdf|table|shieldings|star|talos|sparky|spreadsheet [SECONDS]
set -eu
format=${1:?name a format}
seconds=${2:-600}
cd "$(dirname "$0")/.."

case $format in
    mmcif) seeds='formats/*.cif' ;;
    netcdf) seeds='formats/*.nc' ;;
    table) seeds='formats/*.csv' ;;
    shieldings) seeds='formats/*.shielding' ;;
    star) seeds='lists/*.[ns][et][fa]*' ;;
    spreadsheet) seeds='lists/*.csv' ;;
    talos | sparky) seeds="lists/*.$format" ;;
    *) seeds="formats/*.$format*" ;;
esac
corpus=fuzz/corpus/$format
mkdir -p "$corpus"
cp testdata/$seeds "$corpus"

# The readers have no unsafe code, so a sanitizer would only slow the search.
export NMR_FUZZ_FORMAT="$format"
exec cargo +nightly fuzz run --sanitizer none --release --debug-assertions readers "$corpus" -- \
    -max_total_time="$seconds" -max_len=8192 -timeout=5 -rss_limit_mb=1024 -malloc_limit_mb=256 -print_final_stats=1
