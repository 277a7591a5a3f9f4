package builtin

import (
	"math"
	"net/netip"
	"time"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/inet"
	"aurora-sql/internal/value/types"
)

func sessionFunctions() []function {
	list := []function{
		def("version", text, sessionText(Session.Version)),
		def("current_user", types.Name, sessionText(Session.User)),
		def("session_user", types.Name, sessionText(Session.SessionUser)),
		def("current_database", types.Name, sessionText(Session.Database)),
		def("pg_backend_pid", types.Int4, nullary(func(env *Env) int64 { return int64(env.Session.BackendPID()) })),
		def("current_setting", text, kernel(currentSetting), text),
		def("current_setting", text, kernel(currentSetting), text, types.Bool),
		def("set_config", text, kernel(setConfig), text, text, types.Bool).volatile(),
		def("pg_cancel_backend", types.Bool, signalBackend(Session.CancelBackend), types.Int4).volatile(),
		def("pg_terminate_backend", types.Bool, signalBackend(Session.TerminateBackend), types.Int4).volatile(),
		def("pg_export_snapshot", text, kernel(exportSnapshot)).volatile(),
		def("clock_timestamp", types.Timestamptz, kernel(readClock)).volatile(),
		def("pg_sleep", types.Void, kernel(sleep), types.Float8).volatile(),
	}
	for end, pick := range map[string]func(client, server netip.AddrPort) netip.AddrPort{
		"client": func(client, _ netip.AddrPort) netip.AddrPort { return client },
		"server": func(_, server netip.AddrPort) netip.AddrPort { return server },
	} {
		list = append(list, def("inet_"+end+"_addr", types.Inet, endpoint(pick)), def("inet_"+end+"_port", types.Int4, endpoint(pick)))
	}
	list = append(list, lockFunctions()...)
	for i, f := range list {
		list[i] = f.inSession()
	}
	return list
}

func sessionText(get func(Session) string) kernel {
	return func(c *Call) {
		value := get(c.env.Session)
		eachText(c, func(dst []byte, _ int) ([]byte, error) { return append(dst, value...), nil })
	}
}

// endpoint gives the address or the port, as the call's type says, of one end of the connection.
func endpoint(pick func(client, server netip.AddrPort) netip.AddrPort) kernel {
	return func(c *Call) {
		end := pick(c.env.Session.Addresses())
		var missing error
		if !end.IsValid() {
			missing = errNull
		}
		if c.out.Type.Kind == types.Int4 {
			eachRow(c, func(int) (int64, error) { return int64(end.Port()), missing })
			return
		}
		eachText(c, func(dst []byte, _ int) ([]byte, error) {
			return inet.Append(dst, inet.Host(end.Addr().Unmap())), missing
		})
	}
}

func exportSnapshot(c *Call) {
	eachText(c, func(dst []byte, _ int) ([]byte, error) {
		name, err := c.env.Session.ExportSnapshot()
		return append(dst, name...), err
	})
}

func currentSetting(c *Call) {
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		name := string(c.args[0].TextAt(row))
		if value, ok := c.env.Session.Setting(name); ok {
			return append(dst, value...), nil
		}
		if len(c.args) > 1 && c.args[1].IntAt(row) != 0 {
			return nil, errNull
		}
		return nil, sqlerr.New(sqlerr.UndefinedObject, `unrecognized configuration parameter "%s"`, name)
	})
}

func setConfig(c *Call) {
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		value, err := c.env.Session.SetConfig(string(c.args[0].TextAt(row)), string(c.args[1].TextAt(row)), c.args[2].IntAt(row) != 0)
		return append(dst, value...), err
	})
}

func signalBackend(signal func(Session, int32) (bool, error)) kernel {
	return func(c *Call) {
		eachRow(c, func(row int) (int64, error) {
			found, err := signal(c.env.Session, int32(c.args[0].IntAt(row)))
			return truth(found), err
		})
	}
}

func readClock(c *Call) {
	eachRow(c, func(int) (int64, error) { return c.env.Session.Clock(), nil })
}

func sleep(c *Call) {
	const longest = math.MaxInt64 / 2
	seconds, mask := argument[float64](c, 0)
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		if s := seconds[row&mask]; s > 0 {
			return dst, c.env.Session.Sleep(time.Duration(min(s*float64(time.Second), longest)))
		}
		return dst, nil
	})
}
