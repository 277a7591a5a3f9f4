package api_test

import (
	"archive/tar"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"aurora-sql/internal/base/vfs"

	"github.com/jackc/pgx/v5/pgconn"
)

const team = "CREATE ROLE ann LOGIN; CREATE ROLE bob LOGIN; CREATE ROLE eve LOGIN; CREATE ROLE team ROLE ann, bob;"

func box(id, kind string, modifier object) object {
	return object{"id": id, "kind": kind, "name": id, "modifier": modifier}
}

// chain is a sheet whose boxes feed one another in order.
func chain(id string, boxes ...object) object {
	arcs := []object{}
	for i := 1; i < len(boxes); i++ {
		arcs = append(arcs, object{"id": fmt.Sprint("arc", i), "from": object{"box": boxes[i-1]["id"]}, "to": object{"box": boxes[i]["id"]}})
	}
	return object{"id": id, "name": id, "boxes": boxes, "arcs": arcs}
}

func inner(predicate string) object {
	return chain("inner", box("in", "inlet", nil), box("keep", "filter", object{"predicate": predicate}), box("out", "outlet", nil))
}

func outer() object {
	return chain("main", box("s", "input", nil), box("use", "superbox", object{"sheet": "inner"}), box("big", "output", nil))
}

// newDraft gives the path of a draft that has a superbox.
func (c *client) newDraft() string {
	return "/drafts/" + c.must("POST /drafts", object{"name": "<b>plant</b>", "root": "main", "sheets": []object{outer(), inner("n > 1")}}).at("id").String()
}

func saving(sheet object, base int) object {
	return object{"save": []object{{"sheet": sheet, "base": base}}}
}

func granting(role, level string) object {
	return object{"grants": []object{{"role": role, "level": level}}}
}

func (s *site) restoreFromBackup() {
	conn, err := pgconn.Connect(s.t.Context(), "postgres://aurora@"+s.server.Addr().String()+"/aurora?sslmode=disable")
	check(s.t, err)
	var backup bytes.Buffer
	_, err = conn.CopyTo(s.t.Context(), &backup, "BACKUP TO STDOUT")
	check(s.t, errors.Join(err, conn.Close(s.t.Context())))
	s.stop()
	s.disk = &vfs.Memory{}
	files := tar.NewReader(&backup)
	for file, err := files.Next(); !errors.Is(err, io.EOF); file, err = files.Next() {
		check(s.t, err)
		data, err := io.ReadAll(files)
		check(s.t, errors.Join(err, vfs.WriteFile(s.disk, path.Join(s.config.DataDir, file.Name), data)))
	}
	s.boot()
}

func TestDraftsSurvive(t *testing.T) {
	s := start(t, team)
	a := s.as("ann", "")
	gone, draft := a.newDraft(), a.newDraft()
	a.must("DELETE "+gone, nil)
	a.must("PATCH "+draft, object{"name": "renamed"})
	a.must("PUT "+draft+"/sheets/inner/access", granting("team", "edit"))
	a.must("POST "+draft+"/save", saving(inner("n > 2"), 1))
	a.must("PUT /layouts/a%2Fb", object{"r1": []int{10, 20}})
	item := a.must("POST /palette", object{"name": "small", "box": box("f", "filter", object{"predicate": "n < 1"})})
	stored := func() string {
		return fmt.Sprint(a.must("GET /drafts", nil), a.must("GET "+draft, nil), a.must("GET /layouts/a%2Fb", nil), a.must("GET /palette", nil))
	}
	want := stored()
	for _, part := range []string{"renamed", "n > 2", "role:team", "r1:[10 20]", "n < 1"} {
		expect(t, strings.Contains(want, part), "true")
	}

	s.crash()
	expect(t, stored(), want)
	s.run("CHECKPOINT")
	s.crash()
	expect(t, stored(), want)
	s.restoreFromBackup()
	expect(t, stored(), want)
	a.refused("404 42704", "GET "+gone, nil)
	a.must("DELETE /palette/"+item.at("id").String(), nil)
	s.crash()
	expect(t, a.newDraft(), "/drafts/4")
}

func TestStaleSave(t *testing.T) {
	s := start(t, team)
	a, b := s.as("ann", ""), s.as("bob", "")
	draft := a.newDraft()
	save := "POST " + draft + "/save"
	a.must("PUT "+draft+"/sheets/inner/access", granting("bob", "edit"))
	s.clock.Advance(time.Minute)
	b.must(save, saving(inner("n > 2"), 1))
	rearranged := chain("inner", box("in", "inlet", nil), box("keep", "filter", object{"predicate": "n > 2"}), box("exit", "outlet", nil))
	rearranged["boxes"].([]object)[0]["x"] = 5
	expect(t, b.must(save, saving(rearranged, 2)).at("sheets.id=inner.version"), "3")
	expect(t, b.must(save, saving(rearranged, 3)).at("sheets.id=inner.version"), "3")

	both := object{"save": []object{{"sheet": chain("main"), "base": 1}, {"sheet": inner("n > 3"), "base": 1}}}
	refusal := a.refused("409 40001", save, both)
	expect(t, refusal.at("error.message"), `sheet "inner" has been changed by "bob" since it was read`)
	expect(t, refusal.at("conflicts.*.current.version"), "[3]")
	saves := refusal.at("conflicts.0.saves")
	expect(t, fmt.Sprint(saves.at("*.by"), saves.at("0.at")), "[bob bob] 2030-01-01T12:01:00Z")
	expect(t, saves.at("*.changes.*.name"), "[[keep] [exit out keep → exit in]]")
	expect(t, saves.at("*.changes.*.change"), "[[changed] [added removed changed moved]]")
	expect(t, a.must("GET "+draft+"/sheets/main", nil).at("version"), "1")
	a.refused("409 40001", save, saving(inner("n > 3"), 0))
	a.refused("409 40001", save, object{"delete": []object{{"id": "inner", "base": 2}}})

	a.must(save, object{"delete": []object{{"id": "inner", "base": 3}}})
	expect(t, a.refused("409 40001", save, saving(inner("n > 3"), 3)).at("error.message"), `sheet "inner" has been deleted by "ann" since it was read`)
	expect(t, a.must(save, saving(inner("n > 4"), 0)).at("sheets.id=inner.version"), "5")
}

func TestDifferentSheetsNeverConflict(t *testing.T) {
	s := start(t, "")
	draft := s.newDraft()
	var editors sync.WaitGroup
	for editor := range 4 {
		editors.Go(func() {
			for base := range 10 {
				sheet := chain(fmt.Sprint("sheet", editor), box(fmt.Sprint("box", base), "map", nil))
				if saved := s.ask("POST "+draft+"/save", saving(sheet, base)); saved.status != 200 {
					t.Error(saved.text)
				}
			}
		})
	}
	editors.Wait()
	expect(t, s.must("GET "+draft+"?contents=false", nil).at("sheets.*.version"), "[1 1 10 10 10 10]")
}

func TestSaveDisturbsNoQuery(t *testing.T) {
	s := start(t, counted)
	version := s.must("GET /network", nil).at("version").String()
	s.newDraft()
	expect(t, s.must("GET /network", nil).at("version"), version)
}

func TestSheetGrants(t *testing.T) {
	s := start(t, team)
	a, b, e := s.as("ann", ""), s.as("bob", ""), s.as("eve", "")
	draft := a.newDraft()
	save, access := "POST "+draft+"/save", "PUT "+draft+"/sheets/main/access"
	expect(t, b.must("GET /drafts", nil), "map[drafts:[]]")
	for _, route := range []string{"GET " + draft, "GET " + draft + "/sheets/main", "DELETE " + draft, save, access} {
		b.refused("404 42704", route, object{})
	}

	a.must(access, granting("team", "read"))
	seen := b.must("GET "+draft, nil)
	expect(t, seen.at("sheets.*.access"), "[none read]")
	expect(t, seen.at("sheets.id=inner.sheet.boxes.*.id"), "[in out]")
	b.refused("403 42501", save, saving(chain("main"), 1))
	b.refused("403 42501", save, saving(chain("new"), 0))
	b.refused("403 42501", access, granting("bob", "edit"))
	e.refused("404 42704", "GET "+draft, nil)

	a.must(access, granting("public", "edit"))
	b.refused("403 42501", save, saving(inner("true"), 0)) // which as a conflict would show the sheet
	b.refused("403 42501", save, object{"delete": []object{{"id": "inner", "base": 1}}})
	b.refused("403 42501", "DELETE "+draft, nil)
	b.refused("403 42501", "PATCH "+draft, object{"name": "mine"})
	added := b.must(save, saving(chain("new"), 0)).at("sheets.id=new")
	expect(t, fmt.Sprint(added.at("owner"), added.at("grants.*.role")), "bob [public ann]")

	a.refused("403 42501", access, object{"owner": "bob"})
	a.refused("404 42704", access, granting("nobody", "read"))
	a.refused("400 0LP01", access, granting("bob", "own"))
	a.refused("400 22P02", access, granting("bob", "all"))
	a.must(access, object{"owner": "team"})
	expect(t, b.must("PATCH "+draft, object{"name": "ours"}).at("owner"), "team")
}

func TestRolesOwnDocuments(t *testing.T) {
	s := start(t, team)
	a, b := s.as("ann", ""), s.as("bob", "")
	draft := a.newDraft()
	a.must("PUT "+draft+"/sheets/main/access", object{"grants": []object{{"role": "bob", "level": "edit"}, {"role": "eve", "level": "read"}}})
	b.must("POST "+draft+"/save", saving(chain("new"), 0))
	b.must("POST /palette", object{"name": "mine", "box": box("m", "map", nil)})
	b.must("PUT /layouts/network", object{"a": 1})
	fault := func(sql string) tree { return s.follow("POST /sql", object{"sql": sql}).line().at("error") }

	expect(t, fault("DROP ROLE bob").at("detail"), `owner of palette item "mine"
owner of sheet "new" of draft "<b>plant</b>"
privileges for sheet "main" of draft "<b>plant</b>"`)
	expect(t, b.must("GET /layouts/network", nil), "map[a:1]")
	s.run("REASSIGN OWNED BY bob TO eve; DROP OWNED BY bob; DROP ROLE bob")
	s.crash()
	expect(t, s.must("GET "+draft, nil).at("sheets.*.owner"), "[ann ann eve]")
	expect(t, s.must("GET "+draft, nil).at("sheets.*.grants.*.role"), "[[] [eve] [ann]]")

	expect(t, fault("DROP OWNED BY ann").at("code"), "2BP01")
	s.run("DROP OWNED BY ann CASCADE; DROP ROLE ann; DROP OWNED BY eve; DROP ROLE eve")
	s.crash()
	expect(t, fmt.Sprint(s.must("GET /drafts", nil), s.must("GET /palette", nil)), "map[drafts:[]] map[items:[]]")
}

func TestPaletteAndLayouts(t *testing.T) {
	s := start(t, team)
	a, b := s.as("ann", ""), s.as("bob", "")
	template := object{"name": "smooth", "box": box("use", "superbox", object{"sheet": "inner"}), "sheets": []object{inner("true")}}
	item := "/palette/" + a.must("POST /palette", template).at("id").String()
	expect(t, b.must("GET /palette", nil), "map[items:[]]")
	b.refused("404 42704", "DELETE "+item, nil)
	template["shared"] = true
	a.must("PUT "+item, template)
	listed := b.must("GET /palette", nil).at("items.0")
	expect(t, fmt.Sprint(listed.at("owner"), listed.at("owned"), listed.at("sheets.0.id")), "ann false inner")
	b.refused("403 42501", "PUT "+item, template)
	a.refused("400 22023", "POST /palette", object{"name": "odd", "box": box("x", "sphere", nil)})

	a.must("PUT /layouts/network", object{"x": 1})
	expect(t, b.must("GET /layouts/network", nil), "map[]")
	a.refused("400 22P02", "PUT /layouts/network", []int{1})
	a.must("DELETE /layouts/network", nil)
	expect(t, a.must("GET /layouts/network", nil), "map[]")
}

func TestStorageIsBounded(t *testing.T) {
	s := start(t, team)
	noise := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // never fails
	layout := object{"noise": base64.StdEncoding.EncodeToString(noise)}
	a := s.as("ann", "")
	a.must("PUT /layouts/1", layout)
	a.must("PUT /layouts/1", layout)
	a.refused("413 54000", "PUT /layouts/2", layout)
	for i := range 4 {
		s.must(fmt.Sprint("PUT /layouts/", i), layout)
	}
	s.refused("413 54000", "PUT /layouts/4", layout)
	a.must("DELETE /layouts/1", nil)
	s.must("PUT /layouts/4", layout)

	s.refused("413 54000", "POST /drafts", object{"name": "x", "root": "main", "sheets": []object{chain("main", box("b", "sql", object{"sql": strings.Repeat(" ", 9<<20)}))}})
	s.refused("400 42602", "POST /drafts", object{"name": " ", "root": "main", "sheets": []object{chain("main")}})
	s.refused("400 22023", "POST /drafts", object{"name": "x", "root": "other", "sheets": []object{chain("main")}})
	s.refused("400 22023", "POST /drafts", object{"name": "x", "root": "main", "sheets": []object{chain("main"), chain("main")}})
	expect(t, s.must("GET /drafts", nil), "map[drafts:[]]")
	s.refused("400 22023", "POST "+s.newDraft()+"/save", object{"delete": []object{{"id": "main", "base": 1}}})
}
