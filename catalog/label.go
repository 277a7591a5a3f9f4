package catalog

// Label is the name by which metrics, the editor and the HTTP API know an object: "schema.name", or just the name in schema
// public. It is not SQL, and has no quotes.
func (r *Relation) Label() string {
	if r.Schema == PublicSchema || r.Schema == "" {
		return r.Name
	}
	return r.Schema + "." + r.Name
}

// Labelled finds an object by its Label, or by "public.name". It gives nil for a temporary one.
func (s *Snapshot) Labelled(label string) *Relation {
	if found := s.Lookup(PublicSchema, label); found != nil {
		return found
	}
	return s.dotted(label)
}

// dotted finds the object of "schema.name", in which either part may have dots of its own.
func (s *Snapshot) dotted(text string) *Relation {
	const maxName = 63
	for i := 1; i < min(len(text), maxName+1); i++ {
		if text[i] != '.' {
			continue
		}
		if found := s.Lookup(text[:i], text[i+1:]); found != nil && !found.IsTemporary() {
			return found
		}
	}
	return nil
}
