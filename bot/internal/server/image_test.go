//go:build linux

package server_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/testenv"
)

const certificates = "/etc/ssl/certs/ca-certificates.crt"

// TestImage builds the Dockerfile with no registry, on a base that borrows this machine's Go and its caches.
func TestImage(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the whole program again")
	}
	path := testenv.Program(t, "buildah")
	roots, err := os.ReadFile(certificates)
	if err != nil {
		testenv.Missing(t, certificates)
	}
	t.Parallel()
	w, dir := newWorld(t), t.TempDir()
	buildah := func(args ...string) *exec.Cmd {
		cmd := exec.Command(path, append([]string{"--root", dir + "/root", "--runroot", dir + "/run", "--storage-driver=vfs"}, args...)...)
		cmd.Env = append(os.Environ(), "BUILDAH_ISOLATION=chroot")
		return cmd
	}
	output := func(cmd *exec.Cmd) string {
		t.Helper()
		var stderr strings.Builder
		cmd.Stderr = &stderr
		text, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s%s", cmd, err, text, &stderr)
		}
		return strings.TrimSpace(string(text))
	}
	t.Cleanup(func() {
		output(buildah("rm", "--all"))
		output(buildah("rmi", "--all", "--force"))
	})

	base := t.TempDir()
	w.must(os.WriteFile(base+"/roots", roots, 0o644))
	w.must(os.WriteFile(base+"/Dockerfile", []byte("FROM scratch\nCOPY roots "+certificates+"\nWORKDIR /tmp\n"+
		"ENV GOMODCACHE=/modules GOCACHE=/cache GOPROXY=off HOME=/tmp\n"), 0o644))
	output(buildah("build", "--pull-never", "--format=docker", "--tag=localhost/builder", base))
	build := []string{"build", "--pull-never", "--format=docker", "--build-arg=BUILDER=localhost/builder", "--tag=localhost/qaloop"}
	for name, target := range map[string]string{"GOROOT": "/usr/local/go", "GOMODCACHE": "/modules", "GOCACHE": "/cache"} {
		build = append(build, "--volume="+output(exec.Command("go", "env", name))+":"+target)
	}
	output(buildah(append(build, repositoryRoot)...))

	var image struct {
		Docker struct {
			Config struct {
				User            string
				Entrypoint, Cmd []string
				Volumes         map[string]struct{}
				Healthcheck     struct{ Test []string }
			}
		}
	}
	w.must(json.Unmarshal([]byte(output(buildah("inspect", "--type=image", "localhost/qaloop"))), &image))
	config := image.Docker.Config
	if _, volume := config.Volumes["/data"]; !volume || config.User != "65532:65532" || len(config.Healthcheck.Test) < 2 {
		t.Fatalf("the image is configured as %+v", config)
	}

	w.must(os.WriteFile(base+"/key.pem", w.app.PrivateKey(), 0o644))
	run := func(listen string, command ...string) *exec.Cmd {
		return buildah(append([]string{
			"run", "--volume=" + base + "/key.pem:/key.pem:ro", "--env=QALOOP_PRIVATE_KEY_FILE=/key.pem", "--env=QALOOP_LISTEN=" + listen,
			fmt.Sprint("--env=QALOOP_APP_ID=", w.app.ID()), "--env=QALOOP_WEBHOOK_SECRET=" + w.app.WebhookSecret(),
			"--env=QALOOP_GITHUB_API_URL=" + w.gh.URL(), output(buildah("from", "--pull-never", "localhost/qaloop")), "--",
		}, command...)...)
	}
	serve := run("127.0.0.1:0", append(config.Entrypoint, config.Cmd...)...)
	serve.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p := w.launch(serve)
	defer func() {
		w.must(syscall.Kill(-p.Process.Pid, syscall.SIGTERM))
		_ = p.Wait()
	}()
	w.sendTo(p.url)
	pr := open(w.repo)
	fail(pr)
	w.settle()
	w.want(pr, pull.Failure, 1)
	if got := output(run(strings.TrimPrefix(p.url, "http://"), config.Healthcheck.Test[1:]...)); got != "ok" {
		t.Errorf("the health check printed %q", got)
	}
}

// No Compose runs here, so this holds the docs' file only to what the server reads.
func TestComposeFileNamesRealSettings(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	doc := w.doc("operations.md")
	var compose struct {
		Services map[string]struct {
			Environment map[string]string
			Secrets     []string
		}
	}
	w.must(yaml.Unmarshal([]byte(w.match("(?s)```yaml\n(.*?)```", doc)), &compose))
	service := compose.Services["qaloop"]
	for name := range service.Environment {
		if strings.HasPrefix(name, "QALOOP_") && !strings.Contains(doc, "| `"+name+"` |") {
			t.Errorf("%s is no setting", name)
		}
	}
	if key := service.Environment["QALOOP_PRIVATE_KEY_FILE"]; len(service.Secrets) != 1 || key != filepath.Join("/run/secrets", service.Secrets[0]) {
		t.Errorf("the key is at %s, but the secrets are %v", key, service.Secrets)
	}
}
