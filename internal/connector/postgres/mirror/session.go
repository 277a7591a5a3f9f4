package mirror

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/postgres/connect"
)

const (
	// silenceLimit is how long PostgreSQL may take over what it should answer at once. As a limit on the network, it runs
	// in real time.
	silenceLimit = 2 * time.Minute
	readBuffer   = 256 << 10
)

// sessionSettings keep the user's objects out of our queries, and have row-level security fail a copy that it would cut short.
// The rest have the audit planned once, and with indexes. The catalog's statistics are often too old to choose those.
const sessionSettings = `SET search_path = ''; SET row_security = off; SET wal_sender_timeout = '1min';
	SET plan_cache_mode = force_generic_plan; SET jit = off; SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off`

// session is a connection to PostgreSQL. It belongs to one goroutine.
type session struct {
	*pgconn.PgConn
	*options
	searchPath  []string // the user's own
	input       *input
	canDescribe bool // that statement has been prepared
}

// input is a connection's bytes.
type input struct {
	io.Reader
	socket  net.Conn
	watched bool // a long silence is a failure
}

func (in *input) Read(data []byte) (int, error) {
	if in.watched {
		if err := in.socket.SetReadDeadline(time.Now().Add(silenceLimit)); err != nil {
			return 0, err
		}
	}
	return in.Reader.Read(data)
}

// The kinds of session.
const (
	ordinary    = false
	replication = true
)

func open(ctx context.Context, spec *driver.Spec, replicates bool) (_ *session, err error) {
	s := &session{}
	if s.options, err = readOptions(spec); err != nil {
		return nil, err
	}
	s.PgConn, err = connect.Open(ctx, spec, func(config *pgconn.Config) {
		if replicates {
			config.RuntimeParams["replication"] = "database"
			config.MaxProtocolMessageBodyLen = int(spec.Options.Bytes("max_message_size"))
		}
		config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
			s.input = &input{Reader: r, socket: w.(net.Conn)}
			return pgproto3.NewFrontend(bufio.NewReaderSize(s.input, readBuffer), w)
		}
	})
	if err != nil {
		return nil, err
	}
	if s.searchPath, err = query[string](ctx, s, `SELECT pg_catalog.to_json(pg_catalog.unnest(pg_catalog.current_schemas(false)))`); err == nil {
		err = s.exec(ctx, sessionSettings)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) close() { connect.Close(s.PgConn) }

// exec runs statements, which may wait for as long as they have to.
func (s *session) exec(ctx context.Context, sql string) error {
	_, err := connect.Query(ctx, s.PgConn, sql)
	return err
}

// query runs a query of the catalog, each of whose rows is one value in JSON.
func query[T any](ctx context.Context, s *session, sql string) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, silenceLimit)
	defer cancel()
	rows, err := connect.Query(ctx, s.PgConn, sql)
	if err != nil {
		return nil, explain(err)
	}
	values := make([]T, len(rows))
	for i, row := range rows {
		if len(row) != 1 || json.Unmarshal([]byte(row[0]), &values[i]) != nil {
			return nil, errProtocol
		}
	}
	return values, nil
}

// queryOne is query for exactly one row.
func queryOne[T any](ctx context.Context, s *session, sql string) (value T, err error) {
	values, err := query[T](ctx, s, sql)
	if err != nil {
		return value, err
	} else if len(values) != 1 {
		return value, errProtocol
	}
	return values[0], nil
}

var errProtocol = sqlerr.New(sqlerr.ProtocolViolation, "PostgreSQL has sent something that cannot be read")

// explain is connect.Error, but says what to do about a row that cannot be sent.
func explain(err error) error {
	if excess, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "PostgreSQL has sent a row of %d bytes, and the limit is %d", excess.ActualBodyLen, excess.MaxExpectedBodyLen).
			WithHint("Raise the option max_message_size. Or make the row smaller, and run ALTER SOURCE … REFRESH.")
	}
	if err = connect.Error(err); isBadText(err) {
		return sqlerr.From(err).WithHint("Mend the text that is not valid in the database's encoding.")
	}
	return err
}

func isBadText(err error) bool {
	return sqlerr.Is(err, sqlerr.CharacterNotInRepertoire) || sqlerr.Is(err, sqlerr.UntranslatableCharacter)
}
