package api

import (
	"net/http"
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

const prefix = "/api/v1"

// router answers in JSON even when it has no route.
type router struct {
	service *service
	mux     http.ServeMux
	allowed map[string][]string // the methods of each path
}

// add serves a route to those who have logged in.
func (r *router) add(pattern string, handle handler) {
	r.open(pattern, func(req *request) (any, error) {
		if err := r.service.authenticate(req); err != nil {
			return nil, err
		}
		return handle(req)
	})
}

// open serves a route to anybody.
func (r *router) open(pattern string, handle handler) {
	method, path, _ := strings.Cut(pattern, " ")
	r.mux.Handle(method+" "+prefix+path, r.service.serve(handle))
	if r.allowed == nil {
		r.allowed = map[string][]string{}
	}
	if r.allowed[path] = append(r.allowed[path], method); len(r.allowed[path]) > 1 {
		return
	}
	r.mux.HandleFunc(prefix+path, func(w http.ResponseWriter, req *http.Request) {
		allowed := strings.Join(r.allowed[path], ", ")
		w.Header().Set("Allow", allowed)
		refuse(w, req, http.StatusMethodNotAllowed, sqlerr.Unsupported("method %s here", req.Method).WithHint("Use %s.", allowed))
	})
}

func (r *router) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if _, pattern := r.mux.Handler(req); pattern == "" {
		refuse(w, req, http.StatusNotFound, sqlerr.New(sqlerr.UndefinedObject, "there is no such route").WithHint("The routes are under %s/.", prefix))
		return
	}
	r.mux.ServeHTTP(w, req)
}
