package main

import (
	"context"
	"encoding/csv"
	"errors"
	"hash/maphash"
	"io"
	"math/big"
	"os"
	"path/filepath"
	"strings"
)

var digestSeed = maphash.MakeSeed()

// digest stands for a multiset of rows, so that two engines' results can be compared in any order.
type digest struct {
	rows int
	sum  uint64
}

// add takes rows as CSV.
func (d *digest) add(rows io.Reader) error {
	reader := csv.NewReader(rows)
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for i, value := range row {
			row[i] = respell(value)
		}
		d.rows++
		d.sum += maphash.String(digestSeed, strings.Join(row, "\x00"))
	}
}

// respell removes what the engines write differently: Flink has 6.81E+3 for 6810.000, and no zeros at the end of a fraction.
func respell(value string) string {
	if strings.Contains(value, "E+") {
		if number, ok := new(big.Rat).SetString(value); ok {
			return number.RatString()
		}
	}
	if strings.Contains(value, ".") {
		return strings.TrimSuffix(strings.TrimRight(value, "0"), ".")
	}
	return value
}

// digestFiles reads every file in a directory.
func digestFiles(dir string) (d digest, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return d, err
	}
	for _, entry := range entries {
		file, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil {
			return d, err
		}
		if err := errors.Join(d.add(file), file.Close()); err != nil {
			return d, err
		}
	}
	return d, nil
}

// digest reads the rows of a query that ends.
func (s server) digest(ctx context.Context, sql string) (d digest, err error) {
	rows, writer := io.Pipe()
	defer rows.Close()
	go func() {
		_, err := s.Conn.PgConn().CopyTo(ctx, writer, "COPY ("+sql+") TO STDOUT (FORMAT csv)")
		writer.CloseWithError(err)
	}()
	err = d.add(rows)
	return d, err
}
