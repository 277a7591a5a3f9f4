// Package tools runs the programs that teams use with PostgreSQL against the server, with their default settings. It has
// only tests, and what they give to each program is in testdata.
//
// A test is skipped if its program is missing. These commands, run in testdata, install them all:
//
//	python3 -m venv /path/to/venv && /path/to/venv/bin/pip install -r requirements.txt
//	npm ci
//	mvn -q -f flyway/pom.xml dependency:copy-dependencies -DoutputDirectory=/path/to/jars
//	export AURORA_TEST_VENV=/path/to/venv AURORA_TEST_FLYWAY=/path/to/jars
package tools
