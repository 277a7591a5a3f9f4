package driver

import (
	"cmp"

	"aurora-sql/catalog"
	"aurora-sql/internal/value/datetime"
)

// The server itself acts on these options, for any kind that declares them.
var (
	// KeyOption sets Spec.Key for a sink.
	KeyOption = Option{Name: "key", Type: Text, HasNames: true, Fixed: true,
		Doc: "The columns that identify a row, separated by commas."}

	// FieldNamesOption sets the names in Spec.Columns.
	FieldNamesOption = Option{Name: catalog.FieldNamesOption, Type: Text, HasNames: true,
		Doc: "The fields that have other names than their columns, as in `'amount AS v, at AS ts'`. Renaming a column adds it here."}

	// MaxMessageOption bounds what Batch.Add decodes.
	MaxMessageOption = Option{Name: "max_message_size", Type: Size, Default: "8MB", Min: 1 << 10, Max: 256 << 20,
		Doc: "A larger message is rejected."}

	// IdleAfterOption is for sources that have partitions.
	IdleAfterOption = Option{Name: "idle_after", Type: Duration, Default: "3 seconds", Max: 7 * datetime.Day,
		Doc: "A partition that has been read to its end, and has had no rows for this long, no longer holds the watermark back."}
)

// The values of the option envelope, which says how a message describes a change.
const (
	NoEnvelope = "none"
	Upsert     = "upsert"
	Debezium   = "debezium"
)

// Envelope gives the option envelope, or NoEnvelope for a kind that lacks it.
func (o Options) Envelope() string {
	if envelope := o.Text("envelope"); envelope != "" {
		return envelope
	}
	return NoEnvelope
}

// IntoSchema names the option that says where a source which mirrors creates its tables.
const IntoSchema = "into_schema"

// SchemaOfMirrors is where a source creates its mirrors.
func SchemaOfMirrors(source *catalog.Relation) string {
	return cmp.Or(source.Connector.Options[IntoSchema].Text, catalog.PublicSchema)
}
