package dump

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/option"
)

// No secret or password is dumped. The script takes each from a variable of psql, and checks that it has them all before it
// changes anything.

// variableKey identifies a secret, or an option of a connector.
type variableKey struct {
	object uint64
	option string
}

var notInVariable = regexp.MustCompile(`[^a-zA-Z0-9_]`)

// isOptional is true of what -v connectors=off leaves out.
func (d *dump) isOptional(r *catalog.Relation) bool {
	return r.Kind == catalog.Secret || r.IsConnector() && r.Connector.ReachesOut() && !d.isMirroring(r)
}

func (d *dump) unlessSkipped(r *catalog.Relation, write func()) {
	if !d.isOptional(r) {
		write()
		return
	}
	d.line(`\if :connectors`)
	write()
	d.line(`\endif`)
}

func (d *dump) demandVariables() {
	if slices.ContainsFunc(d.objects, d.isOptional) {
		d.line("\\if :{?connectors}\n\\else\n\\set connectors on\n\\endif")
	}
	if slices.ContainsFunc(d.objects, d.isMirroring) {
		d.line("\\if :{?start_mirrors}\n\\if :start_mirrors\n\\else\n\\unset start_mirrors\n\\endif\n\\endif")
		d.demand("start_mirrors", "This dump has mirrors, which their sources will copy afresh, by new replication slots. To agree, run psql with -v start_mirrors=on.")
	}
	taken := map[string]bool{}
	for _, r := range d.objects {
		demand := func(option, name, what string) {
			for name = notInVariable.ReplaceAllString(name, "_"); taken[name]; {
				name += "_"
			}
			taken[name], d.variables[variableKey{r.ID, option}] = true, name
			d.unlessSkipped(r, func() {
				d.demand(name, fmt.Sprintf("This dump lacks %s. Run psql with -v %s=VALUE%s.", what, name,
					onlyIf(d.isOptional(r), ", or with -v connectors=off")))
			})
		}
		if r.Kind == catalog.Secret {
			demand("", "secret_"+r.Label(), fmt.Sprintf(`the value of secret "%s"`, r.Label()))
		} else if r.IsConnector() && r.Connector.ReachesOut() {
			for _, name := range option.WithPasswords(r) {
				demand(name, "option_"+r.Label()+"_"+name, fmt.Sprintf(`option "%s" of %s "%s", which has a password`, name, r.Kind, r.Label()))
			}
		}
	}
}

// demand stops the script unless a variable is set. psql has no command that fails, but an unset variable is a syntax error.
func (d *dump) demand(variable, message string) {
	d.line("\\if :{?%s}\n\\else", variable)
	d.tell(message)
	d.line("SELECT :'%s';\n\\endif", variable)
}

func (d *dump) createSecret(r *catalog.Relation) {
	d.unlessSkipped(r, func() { d.line("CREATE SECRET %s AS :'%s';", qualified(r), d.variables[variableKey{r.ID, ""}]) })
}

// connectorStatement enters a connector's settings, and gives its CREATE as psql is to read it.
func (d *dump) connectorStatement(r *catalog.Relation) string {
	shown := d.readerFor(r.Query).Restated(r)
	shown.Query.SQL = forPsql(shown.Query.SQL)
	if r.Connector.Driver == catalog.StreamDriver && d.Contents != nil { // its target has the rows so far
		connector := *r.Connector
		shown.Connector, connector.SinceNow = &connector, true
	}
	options := deparse.ConnectorOptions(r, d.Catalog)
	for i, written := range options {
		name, _, _ := strings.Cut(written, " = ")
		if variable := d.variables[variableKey{r.ID, name}]; variable != "" {
			options[i] = name + " = :'" + variable + "'"
		}
	}
	return deparse.Connector(shown, d.Catalog, options)
}

// createConnector pauses, in the transaction that creates it, one that would repeat what it has done. It has a new identity,
// and so takes nothing of the original's in the other system.
func (d *dump) createConnector(r *catalog.Relation) {
	d.line("")
	repeats := r.Connector.ReachesOut() || d.Contents != nil && r.Connector.Generator.Rows > 0
	if r.Connector.Driver == catalog.StreamDriver && r.Connector.Paused && d.Contents != nil {
		d.warn(`sink "%s" is paused, and after a restore will not send the rows that now wait for it`, r.Label())
	}
	sql := d.connectorStatement(r)
	d.unlessSkipped(r, func() {
		d.statement("BEGIN")
		d.line("%s;", sql)
		if repeats || r.Connector.Paused {
			d.statement("ALTER %s %s PAUSE", r.Keyword(), qualified(r))
		}
		d.statement("COMMIT")
		d.statements(deparse.Annotations(r, qualified(r)))
		d.assign(r)
		if repeats {
			d.tell(fmt.Sprintf(`NOTICE: %s "%s" is paused. ALTER %s %s RESUME starts it as a new one, which knows nothing of what it had done.`,
				r.Kind, r.Label(), r.Keyword(), qualified(r)))
		}
	})
}
