// Package dump writes all that a server has as a script for psql, which makes a new server equal to it.
//
// Each object comes after those that it uses, and is followed at once by its rows. So a persistent query finds its inputs
// complete, as they were when it had got to the dump's position. What would only slow the loading or act on it, such as
// constraints and connectors, comes last.
package dump

import (
	"context"
	"io"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/catalog/document"
	"aurora-sql/exec/pipeline"
	"aurora-sql/internal/backend/sequence"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

// Contents is what a server has besides its definitions, as of one position in its log.
type Contents interface {
	Rows(ctx context.Context, table *catalog.Relation, each func(t *train.Train, row int) error) error
	// History reads a stream's trains with their positions. Each has some columns, and then the time columns with their watermarks.
	History(ctx context.Context, stream *catalog.Relation, columns []int, each func(position int64, t *train.Train) error) error
	// Watermark gives that of one of a stream's time columns.
	Watermark(stream *catalog.Relation, column int) int64
	// Unrepeatable names a relation of which a persistent query needs history that has expired, or else one that has changed
	// since the query looked up rows that are still in its state.
	Unrepeatable(r *catalog.Relation, query pipeline.Query) (expired, changed string)
	Sequence(*catalog.Relation) (sequence.State, error)
}

// Request says what to dump, and for whom.
type Request struct {
	Catalog   *catalog.Snapshot
	Contents  Contents // nil for the definitions alone
	Role      access.RoleID
	Documents []*document.Document // the editor's
	// Warn is told of whatever will not be restored as it is.
	Warn func(*sqlerr.Error)
}

// dump is one run of Write.
type dump struct {
	Request
	script
	policy       *access.Policy
	objects      []*catalog.Relation // in the order in which they are created
	created      map[uint64]bool
	starts       map[uint64][]*start // by stream
	lateDefaults []lateDefault
	variables    map[variableKey]string
}

// Write writes the script. It writes nothing unless the role may read everything.
func Write(ctx context.Context, out io.Writer, request Request) error {
	d := &dump{
		Request: request, script: newScript(out), policy: request.Catalog.Policy(), objects: Objects(request.Catalog),
		created: map[uint64]bool{}, variables: map[variableKey]string{},
	}
	if err := d.checkPrivileges(); err != nil {
		return err
	}
	d.findStarts()
	d.preamble()
	d.demandVariables()
	d.createRoles()
	d.createSchemas()
	early, late := lists.Partition(d.objects, func(r *catalog.Relation) bool { return !r.IsConnector() || d.isMirroring(r) })
	for _, r := range early {
		if err := d.create(ctx, r); err != nil {
			return err
		}
	}
	d.section("Defaults, indexes, constraints and options")
	d.completeRelations(early)
	d.finishStreams()
	d.section("Owners and privileges")
	d.grantOnServer()
	for _, r := range early {
		d.unlessSkipped(r, func() { d.assign(r) })
	}
	d.section("Connectors")
	d.pauseMirroring()
	for _, r := range late {
		d.createConnector(r)
	}
	if err := d.restoreDocuments(); err != nil {
		return err
	}
	d.section("What would have affected the restore itself")
	d.grantDefaults()
	d.finishRoles()
	d.section("The dump is complete.")
	return d.flush()
}

// Objects lists what a dump has, but for schemas, indexes and constraints. Each comes after those that it needs.
func Objects(among *catalog.Snapshot) (list []*catalog.Relation) {
	seen := map[uint64]bool{}
	var visit func(r *catalog.Relation)
	visit = func(r *catalog.Relation) {
		if r == nil || seen[r.ID] || r.IsTemporary() || r.IsIndexOrConstraint() {
			return
		}
		if r.Kind == catalog.Sequence && among.IsIdentitySequence(r) { // it is created with its column
			visit(among.ByID(r.Of))
			return
		}
		seen[r.ID] = true
		for _, id := range r.Uses() {
			visit(among.ByID(id))
		}
		list = append(list, r)
		for _, part := range among.PartsOfKind(r, catalog.Sequence) {
			if among.IsIdentitySequence(part) {
				list = append(list, part)
			}
		}
	}
	for _, r := range among.Objects() {
		visit(r)
	}
	return list
}

func (d *dump) checkPrivileges() error {
	for _, r := range d.objects {
		isRead := d.Contents != nil && (r.IsStream() || r.Kind == catalog.Table || r.Kind == catalog.Sequence)
		if isRead {
			if err := d.Catalog.Check(d.Role, r, access.Select); err != nil {
				return err
			}
		} else if !d.Catalog.MayInspect(d.Role, r) {
			return r.Target().Denied()
		}
	}
	return nil
}

func (d *dump) preamble() {
	d.line("-- A dump of aurora-sql. To restore it, run it with psql as a superuser of a new server.")
	d.line(`\set ON_ERROR_STOP on`)
	for _, setting := range []string{
		"client_encoding = 'UTF8'", "search_path = public", "client_min_messages = warning", "statement_timeout = 0",
		"default_transaction_read_only = off", "default_table_access_method = heap", "DateStyle = 'ISO, MDY'",
	} {
		d.statement("SET %s", setting)
	}
}

// warn tells both whoever takes the dump and whoever restores it.
func (d *dump) warn(format string, args ...any) {
	warning := sqlerr.New(sqlerr.Warning, format, args...)
	d.Warn(warning)
	d.tell("WARNING: " + warning.Message)
}
