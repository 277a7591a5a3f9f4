package database

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/storage/commitlog"
)

// A reader that resumes says only what it reads, by name, and from which position. If a rename has since given that name to
// another relation or column, it would get the changes to rows that it never had. So each commit notes the names that it
// vacates, and a rename that takes one sets Relation.NameReused. Names share a fixed number of entries, which keeps the
// notes small, and at worst has a reader start afresh that need not have.

const vacatedEntries = 4096

// vacancy says when a name was last given up, and by what.
type vacancy struct {
	Position int64  `json:"position"`
	Object   uint64 `json:"object"`
	Column   int    `json:"column,omitempty"`
}

// namesOf gives the name of an object and those of its columns, by what has each.
func namesOf(r *catalog.Relation) map[vacancy]string {
	if r == nil || r.Of != 0 || r.IsConnector() || r.IsTemporary() {
		return nil
	}
	names := map[vacancy]string{{Object: r.ID}: r.Schema + "\x00" + r.Name}
	for i, column := range r.Columns {
		names[vacancy{Object: r.ID, Column: r.ColumnID(i)}] = fmt.Sprint(r.ID, "\x00", column.Name)
	}
	return names
}

func vacatedKey(name string) string {
	return fmt.Sprint("vacated/", crc32.ChecksumIEEE([]byte(name))%vacatedEntries)
}

// renames is what a commit does to names.
type renames struct {
	vacated map[string]vacancy // by the name
	taken   []takenName
}

type takenName struct {
	by      *catalog.Relation
	holder  vacancy
	name    string
	earlier vacancy // what earlier commits have noted
}

func (c *commit) findRenames(changed, dropped []*catalog.Relation) renames {
	found := renames{vacated: map[string]vacancy{}}
	for _, r := range dropped {
		if name, ok := namesOf(r)[vacancy{Object: r.ID}]; ok {
			found.vacated[name] = vacancy{Object: r.ID}
		}
	}
	for _, r := range changed {
		now := namesOf(r)
		for holder, was := range namesOf(c.change.Before().ByID(r.ID)) {
			name, remains := now[holder]
			if name == was {
				continue
			}
			if found.vacated[was] = holder; remains {
				taken := takenName{by: r, holder: holder, name: name}
				_ = json.Unmarshal(c.db.log.Value(vacatedKey(name)), &taken.earlier) // it is empty if there is no entry
				found.taken = append(found.taken, taken)
			}
		}
	}
	return found
}

// record adds the notes to the commit at a position.
func (r renames) record(txn *commitlog.Txn, position int64) error {
	for _, taken := range r.taken {
		last := taken.earlier
		if now, ok := r.vacated[taken.name]; ok {
			last, last.Position = now, position
		}
		if last.Object != taken.holder.Object || last.Column != taken.holder.Column {
			taken.by.NameReused = max(taken.by.NameReused, last.Position)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.vacated)) {
		holder := r.vacated[name]
		value, err := json.Marshal(vacancy{position, holder.Object, holder.Column})
		if err != nil {
			return err
		}
		txn.Put(vacatedKey(name), value)
	}
	return nil
}
