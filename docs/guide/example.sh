#!/bin/sh
# Makes the small repository that the guide works on: sh example.sh FOLDER
set -eu
mkdir "$1"
cd "$1"
git init -q -b main

# Fixed names and dates give the commits the hashes that the guide shows.
export GIT_AUTHOR_NAME=Example GIT_AUTHOR_EMAIL=example@example.com
export GIT_COMMITTER_NAME=Example GIT_COMMITTER_EMAIL=example@example.com
commit() {
  git add -A
  GIT_AUTHOR_DATE=$1 GIT_COMMITTER_DATE=$1 git -c commit.gpgsign=false commit -q -m "$2"
}

mkdir tests
cat >pages.py <<'END'
def page_count(items, per_page):
    return items // per_page
END
cat >tests/test_pages.py <<'END'
from pages import page_count


def test_full_pages():
    assert page_count(20, 10) == 2
END
commit 2026-01-05T12:00:00Z "Count the pages of a listing"

cat >pages.py <<'END'
def page_count(items, per_page):
    return (items + per_page - 1) // per_page
END
cat >>tests/test_pages.py <<'END'


def test_partial_page():
    assert page_count(21, 10) == 3
END
commit 2026-01-06T12:00:00Z "Fix the missing last page"
