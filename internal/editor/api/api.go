// Package api serves the editor and the HTTP API that it uses, which docs/api.md describes.
//
// A request passes the checks of its Host and Origin, is matched to a route, and is given a role. Its
// handler returns what to answer with. Whatever runs SQL does so in an ordinary session of that role.
package api

import (
	"io/fs"
	"log/slog"
	"net/http"

	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/login"
	"aurora-sql/internal/backend/session"
	"aurora-sql/internal/editor/drawing"
	"aurora-sql/internal/editor/network"
)

// Config is what the API works with.
type Config struct {
	Sessions session.Config
	Auth     *login.Authenticator
	Site     Site
	Page     fs.FS // the editor's files
	Logger   *slog.Logger
}

type service struct {
	Config
	db      *database.Database
	tickets *login.Tickets
	monitor *network.Monitor
	drafts  draftRoutes
	streams streams
	memo    drawing.Memo
}

// handler returns the body of its answer, or nil for none.
type handler func(*request) (any, error)

// New returns the handler of the editor and the API.
func New(config Config) (http.Handler, error) {
	s := &service{
		Config: config, db: config.Sessions.Database, tickets: &login.Tickets{Auth: config.Auth}, monitor: network.NewMonitor(config.Sessions.Clock),
		drafts: draftRoutes{config.Sessions.Database, config.Sessions.Clock},
	}
	s.db.Watch(s.tickets.Sweep)
	page, err := newPage(config.Page)
	if err != nil {
		return nil, err
	}
	site := http.NewServeMux()
	site.Handle("/api/", s.Site.sameOrigin(s.routes()))
	site.Handle("/", page)
	return secured(s.Site.knownHost(site)), nil
}

func (s *service) routes() http.Handler {
	routes := &router{service: s}
	routes.open("POST /session", s.logIn)
	routes.open("DELETE /session", s.logOut)
	routes.add("GET /session", s.whoAmI)

	routes.add("GET /network", s.shape)
	routes.add("GET /network/figures", s.figures)
	routes.add("GET /network/boxes", s.boxes)
	routes.add("GET /rejects", s.rejects)
	routes.add("GET /catalog", s.catalog)
	routes.add("GET /language", language)
	routes.add("POST /sql", s.sql)
	routes.add("POST /rows", s.rows)
	routes.open("POST /streams/{name}/rows", s.load) // it authenticates by itself, so as to drain a body that it refuses
	routes.add("PATCH /connectors/{name}", s.alterConnector)
	routes.add("PUT /row-types/{name}", s.putRowType)
	routes.add("DELETE /row-types/{name}", s.dropRowType)

	routes.add("GET /drafts", s.drafts.listDrafts)
	routes.add("POST /drafts", s.drafts.createDraft)
	routes.add("GET /drafts/{id}", s.drafts.getDraft)
	routes.add("PATCH /drafts/{id}", s.drafts.renameDraft)
	routes.add("DELETE /drafts/{id}", s.drafts.deleteDraft)
	routes.add("POST /drafts/{id}/save", s.drafts.saveSheets)
	routes.add("GET /drafts/{id}/sheets/{sheet}", s.drafts.getSheet)
	routes.add("PUT /drafts/{id}/sheets/{sheet}/access", s.drafts.shareSheet)
	routes.add("GET /layouts/{name}", s.drafts.getLayout)
	routes.add("PUT /layouts/{name}", s.drafts.putLayout)
	routes.add("DELETE /layouts/{name}", s.drafts.deleteLayout)
	routes.add("GET /palette", s.drafts.palette)
	routes.add("POST /palette", s.drafts.putItem)
	routes.add("PUT /palette/{id}", s.drafts.putItem)
	routes.add("DELETE /palette/{id}", s.drafts.deleteItem)

	routes.add("GET /kinds", kinds)
	routes.add("POST /open", s.open)
	routes.add("POST /check", s.check)
	routes.add("POST /select", s.selectAt)
	routes.add("POST /plan", s.plan)
	routes.add("POST /deploy", s.deploy)
	return routes
}
