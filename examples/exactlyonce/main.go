// Command exactlyonce keeps a copy of a query's result in a file. However often it is killed and
// started again, it applies every change exactly once.
//
//	go run ./examples/exactlyonce postgres://aurora@127.0.0.1:5454/aurora copy.json 'SELECT * FROM totals'
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"

	"github.com/jackc/pgx/v5"
)

// replica is saved as a whole, so its rows and its position cannot disagree.
type replica struct {
	Position int64            `json:"position"` // the last complete one, or 0 before the first
	Rows     map[string]int64 `json:"rows"`     // how often the result has each row
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: exactlyonce URL FILE QUERY")
	}
	log.Fatal(follow(context.Background(), os.Args[1], os.Args[2], os.Args[3]))
}

func follow(ctx context.Context, url, path, query string) error {
	state, err := load(path)
	if err != nil {
		return err
	}
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	query += " EMIT CHANGES WITH PROGRESS"
	if state.Position > 0 {
		query += fmt.Sprintf(" SINCE POSITION %d", state.Position+1)
	}
	rows, err := conn.Query(ctx, query)
	if err != nil {
		return err
	}
	for rows.Next() {
		values, err := rows.Values()
		if err != nil {
			return err
		}
		if err := state.apply(values, path); err != nil {
			return err
		}
	}
	return rows.Err()
}

// apply takes one row of changes. Only a row of progress saves, so half a commit is never kept.
func (r *replica) apply(values []any, path string) error {
	width := len(values) - 2
	diff, position := values[width].(int32), values[width+1].(int64)
	if diff == 0 {
		if position == r.Position {
			return nil
		}
		r.Position = position
		return r.save(path)
	}
	row, err := json.Marshal(values[:width])
	if r.Rows[string(row)] += int64(diff); r.Rows[string(row)] == 0 {
		delete(r.Rows, string(row))
	}
	return err
}

func load(path string) (*replica, error) {
	state := &replica{Rows: map[string]int64{}}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return state, nil
	} else if err != nil {
		return nil, err
	}
	return state, json.Unmarshal(data, state)
}

// save replaces the file in one step. If a crash undoes that step, the older file is as good a start.
func (r *replica) save(path string) error {
	file, err := os.Create(path + ".new")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(r), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	fmt.Printf("position %d: %v\n", r.Position, r.Rows)
	return nil
}
