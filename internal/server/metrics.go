package server

import (
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"aurora-sql/internal/backend/activity"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/connector"
	"aurora-sql/internal/value/datetime"
)

// maxNamed bounds the streams, and the queries, that have series of their own. The newer ones share the name "".
const maxNamed = 1000

// metrics reads the engine's own meters when it is scraped, so that it costs nothing in between.
type metrics struct {
	engine     database.Monitor
	memory     *memory.Budget
	connectors func() []connector.Status
	sessions   *activity.Registry
	clock      clock.Clock
	fs         vfs.FS
	dataDir    string
}

func (m metrics) handler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{Namespace: "aurora"}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8})
}

// Describe implements prometheus.Collector. It sends nothing, which makes this an unchecked collector whose series may vary.
func (metrics) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (m metrics) Collect(out chan<- prometheus.Metric) {
	s := scrape{}
	m.collectServer(s)
	m.collectStreams(s)
	m.collectQueries(s)
	m.collectConnectors(s)
	for key, value := range s {
		var labels prometheus.Labels
		if key.label != "" {
			labels = prometheus.Labels{key.label: key.labelValue}
		}
		kind := prometheus.GaugeValue
		if strings.HasSuffix(key.name, "_total") {
			kind = prometheus.CounterValue
		}
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("aurora_"+key.name, key.help, nil, labels), kind, value)
	}
}

// scrape is the value of each series.
type scrape map[series]float64

type series struct{ name, help, label, labelValue string }

// subject is the series of one stream, query or connector. Without a label it is those of the server.
type subject struct {
	scrape       scrape
	label, value string
}

func (s scrape) about(label, name string, rank int) subject {
	if rank >= maxNamed {
		name = ""
	}
	return subject{s, label, strings.ToValidUTF8(name, "?")}
}

func (s subject) add(name string, value int64, help string) {
	s.scrape[series{name, help, s.label, s.value}] += float64(value)
}

// delay keeps the greatest of some times in microseconds.
func (s subject) delay(name string, value int64, help string) {
	key := series{name, help, s.label, s.value}
	s.scrape[key] = max(s.scrape[key], float64(value)/float64(datetime.Second))
}

// least keeps the least of some values.
func (s subject) least(name string, value float64, help string) {
	key := series{name, help, s.label, s.value}
	if old, found := s.scrape[key]; !found || value < old {
		s.scrape[key] = value
	}
}

func count(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func (m metrics) collectServer(s scrape) {
	server, budget, checkpoints := subject{scrape: s}, m.memory.Status(), m.engine.Checkpoints()
	sessions, refused := m.sessions.Count()
	server.add("healthy", count(m.engine.Health() == nil), "1 if the log takes writes.")
	server.add("commits_total", m.engine.Commits(), "Commits in the life of the data directory.")
	server.add("connections", int64(sessions), "Open sessions.")
	server.add("connections_limit", int64(m.sessions.MaxSessions()), "The most sessions that there may be.")
	server.add("connections_refused_total", refused, "Logins refused because there were too many.")
	server.add("memory_limit_bytes", budget.Limit, "The budget for state, tables and buffers.")
	server.add("memory_used_bytes", budget.Used, "The part of the budget that is in use.")
	server.add("memory_tables_bytes", budget.Pinned, "The part of the budget that tables take.")
	server.add("memory_refusals_total", budget.Refusals, "Statements and queries that have failed for want of memory.")
	server.add("checkpoints_total", checkpoints.Count, "Files of state written.")
	server.add("checkpoint_bytes_total", checkpoints.Bytes, "Bytes of state written.")
	server.add("checkpoint_failures_total", checkpoints.Failures, "Rounds of checkpoints that failed.")
	if free, size, err := m.fs.Space(m.dataDir); err == nil { // on an error, leave the series out instead of reporting 0
		server.add("disk_free_bytes", free, "The space that is left on the data directory's disk.")
		server.add("disk_size_bytes", size, "The size of the data directory's disk.")
	}
}

func (m metrics) collectStreams(s scrape) {
	now := datetime.FromTime(m.clock.Now())
	for i, status := range m.engine.Streams() {
		stream := s.about("stream", status.Relation.Label(), i)
		stream.add("stream_rows_total", status.RowsEver, "Rows written to the stream.")
		if status.Relation.Options.Unique.IsOn() {
			stream.add("stream_duplicate_rows_total", status.Duplicates, "Rows ignored because they repeated the stream's unique_key.")
		}
		stream.add("stream_bytes_total", status.BytesEver, "Bytes written to the stream.")
		stream.add("stream_retained_rows", status.Rows, "Rows that the stream has on disk.")
		stream.add("stream_retained_bytes", status.Bytes, "Bytes that the stream has on disk.")
		if mark := status.Watermark; !mark.Null && mark.Type.IsTimestamp() {
			stream.delay("stream_watermark_delay_seconds", now-min(mark.Int, now), "How far the stream's watermark is behind the clock.")
		}
	}
}

func (m metrics) collectConnectors(s scrape) {
	for i, status := range m.connectors() {
		c := s.about("connector", status.Relation.Label(), i)
		c.add("connector_rows_total", status.Rows, "Rows that the source or sink has written.")
		c.add("connector_error_rows_total", status.Skipped, "Rows that it has skipped because of an error.")
		c.add("connector_bytes_total", status.Bytes, "Bytes that it has received from another system, or sent to one.")
		c.add("connector_lag", status.Lag, "How far it is behind: in positions for a sink, and in its own unit for a source.")
		c.add("connector_failed", count(status.State == connector.Failed), "1 if it has failed, and is being tried again.")
		c.add("connector_failures_total", status.Failures, "Its attempts that have failed.")
		c.add("connector_paused", count(status.State == connector.Paused), "1 if it is paused.")
	}
}

func (m metrics) collectQueries(s scrape) {
	var persistent, cursors, failed int64
	for _, status := range m.engine.Queries(nil) {
		if status.Relation == nil {
			cursors++
			continue
		}
		query := s.about("query", status.Relation.Label(), int(persistent))
		persistent, failed = persistent+1, failed+count(status.Failure != "")
		query.add("query_failed", count(status.Failure != ""), "1 if the persistent query has failed.")
		query.add("query_lag_commits", status.Lag, "How many positions the query is behind its newest input.")
		query.delay("query_lag_seconds", status.Delay, "The age of the oldest commit that the query has yet to finish.")
		query.add("query_late_rows_total", status.LateRows, "Rows skipped because they were late.")
		query.add("query_error_rows_total", status.ErrorRows, "Rows skipped because an expression failed.")
		query.add("query_failing_rows", status.FailingRows, "Rows of the materialized view that fail now.")
		query.add("query_unreadable", count(status.RowFailure != ""), "1 if a failing row makes reads of the view fail, as on_error asks.")
		query.add("query_rows_total", status.Meters[len(status.Meters)-1].RowsOut, "Rows that the query has sent.")
		query.add("query_shed_rows_total", status.ShedRows, "Rows dropped under overload.")
		query.delay("query_output_delay_seconds", status.OutputDelay, "The time from a commit to the query's output for it.")
		if status.HasUtility {
			query.least("query_utility", status.Utility, "What the output is worth now, by its qos options.")
		}
		for _, meter := range status.Meters {
			query.add("query_queued_rows", meter.Queued, "Rows that wait for the query.")
			query.add("query_busy_nanoseconds_total", meter.Nanos, "Time spent in the query's boxes.")
			query.add("query_state_bytes", meter.StateBytes, "The memory of the query's boxes.")
		}
	}
	server := subject{scrape: s}
	server.add("persistent_queries", persistent, "Derived streams and materialized views.")
	server.add("failed_queries", failed, "Persistent queries that have failed.")
	server.add("continuous_cursors", cursors, "Clients' continuous queries.")
}
