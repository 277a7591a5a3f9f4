package formats_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"

	"aurora-sql/conformance/testbed"
)

var kills = flag.Int("kills", 4, "how often the server is killed")

func TestMain(m *testing.M) { testbed.Main(m) }

// batchSize is enough rows for several trains.
const batchSize = 2500

// post sends the rows of a batch, and reports whether they were acknowledged.
func post(address, stream string, batch int) bool {
	var body strings.Builder
	for i := range batchSize {
		fmt.Fprintf(&body, "{\"id\":%d,\"batch\":%d}\n", batch*batchSize+i, batch)
	}
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: testbed.Patience}
	response, err := client.Post("http://"+address+"/api/v1/streams/"+stream+"/rows", "application/x-ndjson", strings.NewReader(body.String()))
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// Each batch is sent once to one stream, and until it is acknowledged to another, which has a unique_key.
func TestRowsOverHTTPAcrossKillsAndCuts(t *testing.T) {
	const atOnce = 3
	server, rng := testbed.StartProcess(t), rand.New(rand.NewPCG(1, 1))
	server.SQL("CREATE STREAM once (id int, batch int); CREATE STREAM retried (id int, batch int) WITH (unique_key = 'id', unique_for = '1 day')")
	proxy := testbed.NewProxy(t, server.HTTPAddress)
	batches := 2 * *kills * atOnce
	acknowledged := map[string][]bool{"once": make([]bool, batches), "retried": make([]bool, batches)}
	for round := range 2 * *kills {
		isKill := round%2 == 0
		if !isKill {
			proxy.CutAfter(rng.IntN(2 * atOnce * batchSize * len(`{"id":0,"batch":0}`)))
		}
		var senders sync.WaitGroup
		ended := make(chan struct{}, 2*atOnce)
		for stream, list := range acknowledged {
			for batch := round * atOnce; batch < (round+1)*atOnce; batch++ {
				senders.Go(func() {
					list[batch] = post(proxy.Address, stream, batch)
					ended <- struct{}{}
				})
			}
		}
		if isKill {
			for range 1 + rng.IntN(atOnce) {
				<-ended
			}
			server.Restart()
			proxy.SetTarget(server.HTTPAddress)
		}
		senders.Wait()
	}
	for batch := range batches {
		if !acknowledged["retried"][batch] && !post(server.HTTPAddress, "retried", batch) {
			t.Fatalf("batch %d was refused", batch)
		}
		count := server.SQL(fmt.Sprint("SELECT count(*) FROM history.once WHERE batch = ", batch))
		if count != fmt.Sprint(batchSize) && (count != "0" || acknowledged["once"][batch]) {
			t.Errorf("batch %d has %s rows", batch, count)
		}
	}
	server.Expect("SELECT count(*) FROM history.retried", fmt.Sprint(batches*batchSize))
	server.Expect("SELECT count(DISTINCT id) FROM history.retried", fmt.Sprint(batches*batchSize))
}
