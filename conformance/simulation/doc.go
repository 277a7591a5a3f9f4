// Package simulation tests recovery. It has only tests.
//
// From a seed it makes a schedule of writes, DDL, checkpoints and steps of the clock. One server runs
// it on a disk that fails at random calls and loses power; its twin runs just the statements that took
// effect, and never fails. After each fault, every relation must be the same on both, and the count of
// rows must be what the schedule wrote. The twin's own answers are package differential's concern.
//
// A second kind of schedule has transactions that mix rows with DDL of most kinds, savepoints and erasures. Both
// servers must answer each statement alike. After a fault they must have the same definitions and rows, an index
// must find what a scan does, and no sequence may repeat a value. After VACUUM FULL, no file may hold a
// value that has gone. A twentieth as many of these are run. Other tests here erase rows under derived streams, and
// interrupt a restore at each call to the disk.
//
//	go test ./conformance/simulation -schedules 10000
//	go test ./conformance/simulation -seed 1234 -schedules 1 -v
//
// testdata/format-1 is a data directory with a checkpoint of every kind of box, and no history to
// rebuild them from. Every release must open it, so it is never written again. A new format adds its own:
//
//	go test ./conformance/simulation -run StoredFormats -store testdata/format-2
package simulation
