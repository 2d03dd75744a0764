package cli

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"
)

func newHealthCommand(p *process, listen *string) *cobra.Command {
	return &cobra.Command{
		Use:   "health",
		Short: "Ask the server on this machine whether it is ready",
		Long: `Ask the server on this machine whether it is ready, and exit 0 if it is and 1 if not.
The container uses this as its health check, since the image has neither a shell nor curl.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			host, port, err := net.SplitHostPort(*listen)
			if err != nil {
				return fmt.Errorf("--listen takes HOST:PORT: %w", err)
			}
			if host == "" || net.ParseIP(host).IsUnspecified() {
				host = "127.0.0.1"
			}
			request, err := http.NewRequestWithContext(cmd.Context(), http.MethodGet, "http://"+net.JoinHostPort(host, port)+"/readyz", nil)
			if err != nil {
				return err
			}
			direct := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 4 * time.Second}
			response, err := direct.Do(request)
			if err != nil {
				fmt.Fprintln(p.stdout, err)
				return errFindings
			}
			defer response.Body.Close()
			if _, err := io.Copy(p.stdout, io.LimitReader(response.Body, 1<<10)); err != nil || response.StatusCode != http.StatusOK {
				return errFindings
			}
			return nil
		},
	}
}
