//go:build linux

package server_test

import (
	"testing"

	"github.com/qaloop/qaloop/bot/internal/server/store/storetest"
)

// overspend has dev, as wired by wireShop, answer a FAIL at a cost above its budget.
func (w *apiWorld) overspend() {
	w.Helper()
	w.call("PUT "+agents+"/dev", `{"logins": ["dev"]}`, 200)
	pr := open(w.repo)
	w.settle()
	fail(pr)
	w.settle()
	pr.Comment("dev", "STATUS: DONE\nCost: $13\nTESTS RUN:\n- go test ./web → ok")
	w.settle()
}

func TestARemovedInstallationTakesItsWiringAndRunsAlong(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, database string) {
		w := newAPIWorld(t, database)
		// This owner's name begins with the other's.
		site := w.newRepo("acme-labs/site")
		w.app.Install("maintainer", "acme-labs")
		w.newRepo("Idle/site")
		idle := w.app.Install("maintainer", "Idle")
		w.wireShop()
		for _, project := range []string{"acme-labs/site", "idle/site"} {
			w.call("PUT "+agents+"/qa?project="+project, "{"+failToDev+"}", 200)
		}
		w.overspend()
		w.call("GET /api/runs"+inShop, "", 200, `"agent":"dev"`)
		pr := open(site)
		w.settle()

		w.installation.Remove("maintainer")
		idle.Remove("maintainer")
		w.settle()
		w.call("GET "+agents+"/qa"+inShop, "", 200, `"wired":false`)
		w.call("GET "+agents+"/qa?project=idle/site", "", 200, `"wired":false`)
		w.call("GET /api/runs"+inShop, "", 200, `{"runs":[]}`)

		fail(pr)
		w.settle()
		w.call("GET /api/runs?project=acme-labs/site", "", 200, `"state":"started"`, "dev has spent $13.00 of its budget")
	})
}
