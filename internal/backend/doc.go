// Package backend is the SQL side of the server. It has no code of its own. Each of its packages imports only
// those in the rows below its own:
//
//	wire             connects sessions to the protocol, and encodes their rows
//	session          one client's settings, transaction, statements and portals
//	dump             writes the whole server as a script
//	database         an open data directory: its log, its catalog and its engine
//	ddl              checks DDL and stages its effects
//	upgrade          migrates an older format
//	stored           turns stored definitions into plans
//	sequence         hands out the values of sequences
//	activity, login  the list of connected clients; who has to give a password
//	sysview          the views of schema aurora
//	pgcatalog        pg_catalog and information_schema
//	partdef          indexes and constraints as SQL
package backend
