package api

import (
	"cmp"
	"errors"
	"strconv"

	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/drafts"
	"aurora-sql/internal/editor/drawing"
)

// draftRoutes serves what the editor saves: drafts, their sheets, layouts and the palette.
type draftRoutes struct {
	db    *database.Database
	clock clock.Clock
}

func (d draftRoutes) workspace(r *request) drafts.Workspace {
	return drafts.Workspace{Database: d.db, Clock: d.clock, Who: r.caller.Identity}
}

func (r *request) id() drafts.Number { return drafts.Number(r.PathValue("id")) }

func (d draftRoutes) listDrafts(r *request) (any, error) {
	list, err := d.workspace(r).List()
	return object{"drafts": list}, err
}

func (d draftRoutes) createDraft(r *request) (any, error) {
	var given struct {
		Name string `json:"name"`
		drawing.Drawing
	}
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	draft, err := d.workspace(r).Create(given.Name, given.Drawing)
	return created{draft}, err
}

func (d draftRoutes) getDraft(r *request) (any, error) {
	given, err := r.parameters("contents")
	if err != nil {
		return nil, err
	}
	contents, err := strconv.ParseBool(cmp.Or(given.Get("contents"), "true"))
	if err != nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `"contents" must be true or false`)
	}
	return d.workspace(r).Get(r.id(), contents)
}

func (d draftRoutes) renameDraft(r *request) (any, error) {
	var given struct {
		Name string `json:"name"`
	}
	if err := r.decode(smallBody, &given); err != nil {
		return nil, err
	}
	return d.workspace(r).Rename(r.id(), given.Name)
}

func (d draftRoutes) deleteDraft(r *request) (any, error) { return nil, d.workspace(r).Delete(r.id()) }

func (d draftRoutes) getSheet(r *request) (any, error) {
	return d.workspace(r).Sheet(r.id(), r.PathValue("sheet"))
}

func (d draftRoutes) saveSheets(r *request) (any, error) {
	var given drafts.Save
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	draft, err := d.workspace(r).Save(r.id(), given)
	if stale, ok := errors.AsType[*drafts.Stale](err); ok {
		return nil, &failure{Fault: describe(sqlerr.From(stale), ""), Conflicts: stale.Conflicts}
	}
	return draft, err
}

func (d draftRoutes) shareSheet(r *request) (any, error) {
	var given drafts.Sharing
	if err := r.decode(smallBody, &given); err != nil {
		return nil, err
	}
	return d.workspace(r).Share(r.id(), r.PathValue("sheet"), given)
}

func (d draftRoutes) getLayout(r *request) (any, error) {
	return d.workspace(r).Layout(r.PathValue("name"))
}

func (d draftRoutes) putLayout(r *request) (any, error) {
	var given drafts.Layout
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	return nil, d.workspace(r).PutLayout(r.PathValue("name"), given)
}

func (d draftRoutes) deleteLayout(r *request) (any, error) {
	return nil, d.workspace(r).PutLayout(r.PathValue("name"), nil)
}

func (d draftRoutes) palette(r *request) (any, error) {
	items, err := d.workspace(r).Palette()
	return object{"items": items}, err
}

func (d draftRoutes) putItem(r *request) (any, error) {
	var given drafts.Template
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	item, err := d.workspace(r).PutItem(r.id(), given)
	if r.id() == "" {
		return created{item}, err
	}
	return item, err
}

func (d draftRoutes) deleteItem(r *request) (any, error) {
	return nil, d.workspace(r).DeleteItem(r.id())
}
