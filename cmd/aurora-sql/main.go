// Command aurora-sql is a streaming SQL server that speaks the PostgreSQL protocol.
package main

import "github.com/alecthomas/kong"

func main() {
	var commands struct {
		Serve  serveCommand  `cmd:"" help:"Run the server."`
		Backup backupCommand `cmd:"" help:"Copy the data of a running server to a directory."`
	}
	cli := kong.Parse(&commands,
		kong.Name("aurora-sql"),
		kong.Description("A streaming SQL server that speaks the PostgreSQL protocol."),
		kong.DefaultEnvars("AURORA"),
	)
	cli.FatalIfErrorf(cli.Run())
}
