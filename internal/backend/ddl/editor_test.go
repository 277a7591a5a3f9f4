package ddl_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
)

// request gives the body of the answer from the API, or from /metrics.
func (f *fake) request(t *testing.T, method, path, body string) string {
	if path != "/metrics" {
		path = "/api/v1" + path
	}
	request, _ := http.NewRequestWithContext(t.Context(), method, "http://"+f.HTTPAddress+path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return ""
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode == http.StatusNotFound {
		t.Errorf("%s %s: %s %v", method, path, response.Status, err)
	}
	return string(answer)
}

func TestTheEditorShowsConnectorsAndLeavesThemAlone(t *testing.T) {
	f := startFake(t)
	f.SQL(`CREATE STREAM d AS SELECT k FROM s WHERE v > 0; CREATE SECRET pw AS 'a';
		CREATE SOURCE s_generator INTO s FROM fake WITH (url = 'x://a', password = SECRET pw);
		CREATE SINK k FROM d INTO fake WITH (url = 'x://a'); CREATE SOURCE up FROM copies WITH (url = 'x://a')`)
	var network struct {
		Nodes []struct {
			ID, Name string
			Inputs   []string
		}
	}
	if err := json.Unmarshal([]byte(f.request(t, "GET", "/network", "")), &network); err != nil {
		t.Fatal(err)
	}
	names, arcs := map[string]string{}, []string{}
	for _, node := range network.Nodes {
		names[node.ID] = node.Name
	}
	for _, node := range network.Nodes {
		for _, input := range node.Inputs {
			arcs = append(arcs, names[input]+">"+node.Name)
		}
	}
	if got := strings.Join(arcs, " "); got != "s_generator>s t>m s>d d>k up>main" {
		t.Errorf("the arcs are %s", got)
	}

	drawing := f.request(t, "POST", "/open", `{"name": "d", "upstream": true}`)
	for _, c := range [][2]string{
		{f.request(t, "POST", "/plan", drawing), `"statements":[]`},
		{f.request(t, "POST", "/open", `{"name": "k"}`), "cannot be drawn, because it reaches another system"},
		{f.request(t, "GET", "/catalog", ""), "password = SECRET pw"},
		{f.request(t, "POST", "/rows", `{"relation": "up"}`), "has no rows of its own"},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
	f.expectProbes(t, 1, func() { f.request(t, "PATCH", "/connectors/k", `{"options": {"batch": "3"}, "paused": true}`) })
	f.Expect("SHOW CREATE SINK k", "k|CREATE SINK k FROM d INTO fake WITH (url = 'x://a', batch = '3');\nALTER SINK k PAUSE")
}
