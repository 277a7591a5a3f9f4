package differential

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/internal/base/lists"
)

// write is a row for a stream, an ADVANCE of one, or a statement on a table.
type write struct {
	to     *stored
	time   int    // in ticks, for a stream
	sql    string // the row's other values, or the statement; empty for ADVANCE
	undone bool   // by ROLLBACK TO SAVEPOINT
}

func (w write) isForStream() bool { return w.to.columns[0].kind == moment }

func (w write) isRow() bool { return w.isForStream() && w.sql != "" }

type commit []write

// randomCommits begins with a commit that comes before any query, and ends with one that closes all windows.
func randomCommits(d *dice, s *schema) []commit {
	w := writer{dice: d, clocks: map[*stored]int{}}
	commits := []commit{{w.insert(s.fixed, 5), w.insert(s.tables[0], 3), w.insert(s.tables[1], 3)}}
	for range s.length {
		var c commit
		for range oneOf(d, 1, 1, 2, 3, 5) {
			if d.percent(40) {
				c = append(c, w.change(oneOf(d, s.tables...)))
			} else {
				c = append(c, w.rows(oneOf(d, s.streams...))...)
			}
			c[len(c)-1].undone = d.percent(3)
		}
		if stream := oneOf(d, s.streams...); d.percent(5) {
			c = commit{{to: stream, time: w.clocks[stream] + d.below(3)}}
		}
		commits = append(commits, c)
	}
	return append(commits, lists.Map(s.streams, func(stream *stored) write { return write{to: stream, time: endOfData} }))
}

type writer struct {
	*dice
	clocks map[*stored]int
	moves  int // how many statements have changed keys
}

func (w *writer) values(columns []column) string {
	return list(lists.Map(columns, func(c column) string { return randomValue(w.dice, c.kind) })...)
}

func (w *writer) rows(stream *stored) []write {
	return repeated(w.between(1, 4), func() write {
		w.clocks[stream] += oneOf(w.dice, 0, 0, 1, 1, 1, 1, 2, 2, 3, 7)
		delay := oneOf(w.dice, 0, 0, 0, 0, 0, 0, 1, 2, 3, 9)
		return write{to: stream, time: w.clocks[stream] - delay, sql: w.values(stream.columns[1:])}
	})
}

func (w *writer) insert(table *stored, count int) write {
	var rows []string
	for _, id := range shuffled(w.dice, []int{0, 1, 2, 3, 4, 5, 6})[:count] {
		row := "(" + list(strconv.Itoa(id), w.values(table.columns[1:])) + ")"
		if rows = append(rows, row); !table.keyed && w.percent(25) {
			rows = append(rows, row)
		}
	}
	sql := "INSERT INTO " + table.name + " VALUES " + list(rows...)
	if table.keyed {
		c := oneOf(w.dice, table.columns[1:]...).sql
		update := fmt.Sprintf("(id) DO UPDATE SET %s = excluded.%[1]s", c)
		sql += " ON CONFLICT " + oneOf(w.dice, update, update, update+" WHERE "+table.name+".k <> excluded.k", "DO NOTHING")
	}
	return write{to: table, sql: sql}
}

func (w *writer) change(table *stored) write {
	first := table.columns[0].sql
	where := fmt.Sprintf(" WHERE "+oneOf(w.dice, "k = %d", first+" %% 4 = %d", first+" = %d", "k IS NULL OR k > %d"), w.below(4))
	var sql string
	switch roll := w.below(20); {
	case roll < 9:
		return w.insert(table, w.between(1, 3))
	case roll < 14:
		c := oneOf(w.dice, table.columns[1:]...)
		sql = fmt.Sprintf("UPDATE %s SET %s = %s%s", table.name, c.sql, oneOf(w.dice, randomValue(w.dice, c.kind), c.sql), where)
	case roll < 15:
		w.moves++
		sql = fmt.Sprintf("UPDATE %s SET %s = %[2]s + %d WHERE %[2]s < 2", table.name, first, 10*w.moves)
	case roll < 19:
		sql = "DELETE FROM " + table.name + where
	default:
		sql = oneOf(w.dice, "DELETE FROM ", "TRUNCATE ") + table.name
	}
	return write{to: table, sql: sql}
}

// sql is a commit as one message. Rows that follow each other into a stream share a statement.
func (c commit) sql(scale timescale) string {
	var statements []string
	for i, w := range c {
		row := "(" + list(scale.literal(w.time), w.sql) + ")"
		statement := w.sql
		switch {
		case w.isRow() && i > 0 && c[i-1].isRow() && c[i-1].to == w.to && !c[i-1].undone && !w.undone:
			statements[len(statements)-1] += ", " + row
			continue
		case w.isRow():
			statement = "INSERT INTO " + w.to.name + " VALUES " + row
		case w.isForStream():
			statement = "ADVANCE STREAM " + w.to.name + " TO " + scale.literal(w.time)
		}
		if w.undone {
			statement = "SAVEPOINT s; " + statement + "; ROLLBACK TO s"
		}
		statements = append(statements, statement)
	}
	if slices.ContainsFunc(c, func(w write) bool { return w.undone }) {
		statements = slices.Concat([]string{"BEGIN"}, statements, []string{"COMMIT"})
	}
	return strings.Join(statements, `; `)
}
