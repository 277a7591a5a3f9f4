package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"aurora-sql/catalog/qos"
	"aurora-sql/exec/shed"
)

const (
	commitEvery = 10 * time.Millisecond
	// warmUp is left out of the figures, and the clients listen for grace after the load has ended.
	warmUp = time.Second
	grace  = 3 * time.Second
	keys   = 20
)

func appendRow(data []byte, at time.Time, key int, value float64) []byte {
	data = append(at.UTC().AppendFormat(data, "2006-01-02 15:04:05.000000"), '\t')
	data = append(strconv.AppendInt(data, int64(key), 10), '\t')
	return append(strconv.AppendFloat(data, value, 'f', 2, 64), '\n')
}

func (s *server) write(ctx context.Context, rows []byte) error {
	_, err := s.Conn.PgConn().CopyFrom(ctx, strings.NewReader(string(rows)), "COPY events FROM STDIN")
	return err
}

// measureCapacity is the rate at which the queries work off a queue, with nothing dropped.
func measureCapacity(ctx context.Context, binary string) (float64, error) {
	s, err := start(ctx, binary, noShedding)
	if err != nil {
		return 0, err
	}
	defer s.Stop()
	const rows = 150_000
	random, now := rand.New(rand.NewPCG(1, 1)), time.Now()
	var data []byte
	for i := range rows {
		data = appendRow(data, now.Add(time.Duration(i)*30*time.Microsecond), random.IntN(keys), 100*random.Float64())
	}
	began := time.Now()
	err = s.write(ctx, data)
	for i := 0; i < len(outputs) && err == nil; i++ {
		_, err = s.Conn.Exec(ctx, "SELECT FROM history."+outputs[i].name+" LIMIT 1")
	}
	return rows / time.Since(began).Seconds(), err
}

// tally is the rows of the measured time that an output was offered, and those that reached its client.
type tally struct {
	spec                    qos.Spec
	offered, offeredWorth   float64
	received, receivedWorth float64
	timeliness              float64 // the sum of what each is worth for its delay
	delays                  []time.Duration
}

type result struct {
	p99            time.Duration
	share, utility float64
}

// result gives a window that lacks some of its rows credit for the rest, and a lossless output credit
// in proportion. That favors the random drops, which make such windows wrong.
func (t *tally) result() result {
	if len(t.delays) == 0 {
		return result{}
	}
	slices.Sort(t.delays)
	loss := t.spec.Loss
	if len(loss) == 0 {
		loss = qos.Curve{{X: 0, Utility: 0}, {X: 100, Utility: 1}}
	}
	return result{t.delays[len(t.delays)*99/100], t.received / t.offered, t.timeliness / t.received * loss.At(100*t.receivedWorth/t.offeredWorth)}
}

// trial is one load under one policy.
type trial struct {
	*server
	began   time.Time
	tallies []*tally
}

func runTrial(ctx context.Context, binary string, p policy, load, capacity float64) (results []result, err error) {
	s, err := start(ctx, binary, p)
	if err != nil {
		return nil, err
	}
	defer s.Stop()
	t := &trial{server: s, began: time.Now().Truncate(100 * time.Millisecond).Add(400 * time.Millisecond)}
	ctx, cancel := context.WithDeadline(ctx, t.began.Add(*duration+grace))
	defer cancel()
	failures := make([]error, len(outputs)+1)
	var clients sync.WaitGroup
	for i, o := range outputs {
		spec, err := o.spec()
		if err != nil {
			return nil, err
		}
		counts := &tally{spec: spec}
		t.tallies = append(t.tallies, counts)
		clients.Go(func() { failures[i] = t.listen(ctx, o, counts) })
	}
	keep := 1.0
	if p == randomDrops { // which is told the load, and plans for as much as the shedder does
		keep = min(1, shed.Headroom/load)
	}
	failures[len(outputs)] = t.offer(ctx, load*capacity, keep)
	clients.Wait()
	if errors.Is(ctx.Err(), context.Canceled) { // interrupted before its deadline, so its figures mean nothing
		return nil, ctx.Err()
	}
	for _, failure := range failures {
		if failure != nil {
			return nil, fmt.Errorf("%s at %g: %w", p, load, failure)
		}
	}
	for _, counts := range t.tallies {
		results = append(results, counts.result())
	}
	return results, nil
}

// offer gives each row the time at which it is due, so that a writer which is held up cannot hide the delay.
func (t *trial) offer(ctx context.Context, rate, keep float64) error {
	random := rand.New(rand.NewPCG(2, 2))
	var data []byte
	for row, tick := 0, commitEvery; tick <= *duration; tick += commitEvery {
		for ; float64(row) < rate*tick.Seconds(); row++ {
			due, key, value := time.Duration(float64(row)/rate*1e9), random.IntN(keys), 100*random.Float64()
			if random.Float64() < keep {
				data = appendRow(data, t.began.Add(due), key, value)
			}
			for i := 0; i < len(t.tallies) && due >= warmUp; i++ {
				t.tallies[i].offered++
				t.tallies[i].offeredWorth += t.tallies[i].spec.Value.At(value)
			}
		}
		wait := time.Until(t.began.Add(tick))
		if wait < -commitEvery && tick < *duration && len(data) < 1<<20 {
			continue // it is behind, and sends more at once
		}
		time.Sleep(wait)
		if err := t.write(ctx, data); err != nil && ctx.Err() == nil {
			return err
		}
		data = data[:0]
	}
	_, err := t.Conn.Exec(ctx, "ADVANCE STREAM events TO $1", t.began.Add(*duration))
	return unlessOver(ctx, err)
}

func (t *trial) listen(ctx context.Context, o output, counts *tally) error {
	conn, err := pgx.Connect(ctx, t.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var about time.Time
	var n int64
	var value float64
	rows, _ := conn.Query(ctx, "SELECT about, n, v FROM "+o.name+" AS o (about, n, v) SINCE BEGINNING")
	_, err = pgx.ForEachRow(rows, []any{&about, &n, &value}, func() error {
		if delay := time.Since(about); about.After(t.began.Add(warmUp)) {
			counts.received += float64(n)
			counts.receivedWorth += float64(n) * counts.spec.Value.At(value)
			counts.timeliness += float64(n) * counts.spec.Latency.At(float64(delay.Microseconds()))
			counts.delays = append(counts.delays, delay)
		}
		return nil
	})
	return unlessOver(ctx, err)
}

func unlessOver(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return err
	}
	return nil
}
