package server

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const probeTimeout = 2 * time.Second

func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	if !s.running.Load() {
		http.Error(w, "not working: starting or stopping", http.StatusServiceUnavailable)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), probeTimeout)
	defer cancel()
	if err := s.db.Writable(ctx); err != nil {
		s.log.ErrorContext(ctx, "not ready", "error", err)
		http.Error(w, "the database takes no writes", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (s *Server) serveMetrics(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), probeTimeout)
	defer cancel()
	// The other metrics matter most when the database is down.
	if backlog, err := s.worker.Queue.Backlog(ctx); err == nil {
		s.metrics.Backlog(backlog.Owed, backlog.Failing)
	}
	s.metrics.Handler().ServeHTTP(w, r)
}
