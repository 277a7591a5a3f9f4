package intake

import (
	"fmt"
	"strings"

	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/format"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/rowformat"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// pending is a train of decoded rows that have yet to be shaped, with the messages that they came from. A row may still
// fail, and its message is then rejected whole.
type pending struct {
	rows     *format.Rows
	originOf []int32 // for each row
	origins  []origin
	size     int    // of the keys, values and headers of the origins
	copies   []byte // of those that would not have lasted

	zone          *datetime.Zone
	keepsHeaders  bool
	builder       jsonb.Builder
	text, scratch []byte
}

// origin is a message, or one row that a driver has decoded.
type origin struct {
	topic               string
	partition           int32
	offset, timestamp   int64
	key, value, headers []byte // nil for what a message lacks
	row                 int    // for a row that has no message, and otherwise -1
	order               *partition
}

const noTimestamp = datetime.NegInfinity

func newPending(j *job.Job) *pending {
	keepsHeaders := false
	for i, isRead := range j.Plan.InputsRead() {
		keepsHeaders = keepsHeaders || isRead && j.Plan.Inputs[i].Kind == translate.InputHeaders
	}
	return &pending{rows: format.NewRows(format.Types(j.Spec().Columns)), zone: j.Env.Zone, keepsHeaders: keepsHeaders}
}

func (p *pending) reset() {
	p.rows.Reset()
	clear(p.origins) // lets go of the driver's memory
	p.originOf, p.origins, p.size, p.copies = p.originOf[:0], p.origins[:0], 0, p.copies[:0]
}

func (p *pending) isFull() bool {
	return p.rows.Len >= train.TargetRows || p.size >= train.TargetBytes || p.rows.Len%64 == 0 && p.rows.Full()
}

// noteMessage records where the rows that have just been decoded came from.
func (p *pending) noteMessage(m *driver.Message) {
	if len(p.originOf) == p.rows.Len {
		return
	}
	for len(p.originOf) < p.rows.Len {
		p.originOf = append(p.originOf, int32(len(p.origins)))
	}
	p.origins = append(p.origins, origin{})
	p.describe(m, &p.origins[len(p.origins)-1])
}

func (p *pending) addRows(rows *format.Rows, from *driver.Message) {
	var o origin
	p.describe(from, &o)
	for row := range rows.Len {
		if o.row = p.rows.Len + row; from.Offset != driver.None {
			o.offset = from.Offset + int64(row)
		}
		p.originOf, p.origins = append(p.originOf, int32(len(p.origins))), append(p.origins, o)
	}
	p.rows.Append(rows)
}

// describe fills an origin in its place, which is much quicker than to make one and copy it.
func (p *pending) describe(m *driver.Message, o *origin) {
	o.topic, o.partition, o.offset, o.timestamp, o.row = m.Topic, m.Partition, m.Offset, noTimestamp, -1
	if o.key, o.value = m.Key, m.Value; !m.Lasts {
		o.key, o.value = p.keep(m.Key), p.keep(m.Value)
	}
	if o.order, _ = m.Order.(*partition); !m.Timestamp.IsZero() {
		o.timestamp = datetime.FromTime(m.Timestamp)
	}
	if p.keepsHeaders {
		o.headers = p.keep(p.headersAsJSONB(m.Headers))
	}
	p.size += len(o.key) + len(o.value) + len(o.headers)
}

// keep gives a copy that lasts until the next reset, and is nil only if the data is.
func (p *pending) keep(data []byte) []byte {
	if len(data) == 0 {
		return data
	}
	p.copies = append(p.copies, data...)
	return p.copies[len(p.copies)-len(data):]
}

// headersAsJSONB gives an object of strings, or nil if that would be too large. Of equal names, the last counts.
func (p *pending) headersAsJSONB(headers []driver.Header) []byte {
	quote := func(dst, data []byte) []byte {
		p.scratch = appendAsText(p.scratch[:0], data)
		return jsontext.AppendQuoted(dst, p.scratch)
	}
	p.text = append(p.text[:0], '{')
	for i, header := range headers {
		if i > 0 {
			p.text = append(p.text, ',')
		}
		if p.text = append(quote(p.text, []byte(header.Name)), ':'); header.Value == nil {
			p.text = append(p.text, "null"...)
		} else {
			p.text = quote(p.text, header.Value)
		}
	}
	p.text = append(p.text, '}')
	var err error
	if p.scratch, err = p.builder.Parse(p.scratch[:0], p.text); err != nil {
		return nil
	}
	return p.scratch
}

// quote says where an origin came from, and gives its data.
func (p *pending) quote(o *origin) (where string, data []byte) {
	if data = o.value; o.row >= 0 {
		data = rowformat.AppendCSV(nil, p.rows.Train, o.row, p.zone)
	}
	return whence(o.topic, o.partition, o.offset, o.key), data
}

func whence(topic string, partition int32, offset int64, key []byte) string {
	parts := []string{fmt.Sprintf("from %.500q", topic)}
	if partition != driver.None {
		parts = append(parts, fmt.Sprint("partition ", partition))
	}
	if offset != driver.None {
		parts = append(parts, fmt.Sprint("offset ", offset))
	}
	if key != nil {
		parts = append(parts, fmt.Sprintf("key %.500q", key))
	}
	return strings.Join(parts, ", ")
}
