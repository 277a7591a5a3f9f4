package flink

import (
	"context"
	_ "embed" // for the cluster's files
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aurora-sql/bench/internal/process"
)

const (
	jobManager  = "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint"
	taskManager = "org.apache.flink.runtime.taskexecutor.TaskManagerRunner"

	startPatience = 3 * time.Minute
	logTail       = 4000 // bytes that an error quotes
)

var (
	//go:embed config.yaml
	config string
	//go:embed Submit.java
	submitSource []byte

	openPackages = []string{"lang", "net", "io", "nio", "time", "util", "util.concurrent.atomic"}
	// A fixed heap avoids full collections for resizing; huge pages avoid most page faults.
	workerHeap = []string{"-Xms8g", "-Xmx8g", "-Xmn1g", "-XX:+UseTransparentHugePages"}
)

// cluster is three JVMs: a JobManager, a TaskManager and the client in Submit.java.
type cluster struct {
	ctx    context.Context // its end kills them
	cancel context.CancelFunc
	libs   []string
	dir    string
	log    *os.File
	rest   string // the JobManager's URL

	started  []*exec.Cmd
	worker   *exec.Cmd
	scripts  io.Writer // takes the path of each script to run
	finished io.Reader // gives the id of each job that has finished
}

func (i Installation) start(ctx context.Context) (*cluster, error) {
	dir, err := os.MkdirTemp("", "bench-flink")
	if err != nil {
		return nil, err
	}
	c := &cluster{libs: i.libs, dir: dir}
	c.ctx, c.cancel = context.WithCancel(ctx)
	for _, step := range []func() error{c.configure, c.launch, c.awaitWorker} {
		if err := step(); err != nil {
			defer c.stop()
			return nil, c.explain(err)
		}
	}
	return c, nil
}

func (c *cluster) configure() (err error) {
	rpc, err := process.FreePort()
	if err != nil {
		return err
	}
	rest, err := process.FreePort()
	if err != nil {
		return err
	}
	c.rest = "http://127.0.0.1:" + rest
	settings := fmt.Appendf(nil, "%s\njobmanager.rpc.port: %s\nrest.port: %s\nexecution.checkpointing.dir: file://%s\n", config, rpc, rest, c.dir)
	c.log, err = os.Create(filepath.Join(c.dir, "log"))
	return errors.Join(err,
		os.WriteFile(filepath.Join(c.dir, "config.yaml"), settings, 0o644),
		os.WriteFile(filepath.Join(c.dir, "Submit.java"), submitSource, 0o644))
}

func (c *cluster) launch() (err error) {
	options := []string{"--configDir", c.dir, "-Dio.tmp.dirs=" + c.dir}
	manager := c.java(slices.Concat([]string{jobManager}, options)...)
	c.worker = c.java(slices.Concat(workerHeap, []string{taskManager}, options)...)
	client := c.java(filepath.Join(c.dir, "Submit.java"), c.dir)
	manager.Stdout, c.worker.Stdout = c.log, c.log
	if c.scripts, err = client.StdinPipe(); err != nil {
		return err
	}
	if c.finished, err = client.StdoutPipe(); err != nil {
		return err
	}
	for _, command := range []*exec.Cmd{manager, c.worker, client} {
		if err := command.Start(); err != nil {
			return err
		}
		c.started = append(c.started, command)
	}
	return nil
}

func (c *cluster) java(args ...string) *exec.Cmd {
	options := []string{"-XX:+UseParallelGC", "-Djava.io.tmpdir=" + c.dir, "-cp", strings.Join(c.libs, "/*:") + "/*"}
	for _, name := range openPackages {
		options = append(options, "--add-opens=java.base/java."+name+"=ALL-UNNAMED")
	}
	command := exec.CommandContext(c.ctx, "java", append(options, args...)...)
	command.Stderr = c.log
	return command
}

func (c *cluster) awaitWorker() error {
	for began := time.Now(); time.Since(began) < startPatience && c.ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		var overview struct{ TaskManagers int }
		if c.get("/overview", &overview) == nil && overview.TaskManagers == 1 {
			return nil
		}
	}
	return errors.New("the TaskManager has not joined the cluster")
}

// get asks the JobManager's REST API.
func (c *cluster) get(path string, answer any) error {
	ctx, cancel := context.WithTimeout(c.ctx, 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.rest+path, nil)
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s", path, reply.Status)
	}
	return json.NewDecoder(reply.Body).Decode(answer)
}

func (c *cluster) usage() (process.Usage, error) { return process.UsageOf(c.worker.Process.Pid) }

// explain adds the end of what the JVMs have printed.
func (c *cluster) explain(err error) error {
	if c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	printed, _ := os.ReadFile(filepath.Join(c.dir, "log"))
	return fmt.Errorf("%w\n%s", err, printed[max(len(printed)-logTail, 0):])
}

func (c *cluster) stop() {
	c.cancel()
	for _, command := range c.started {
		_ = command.Wait() // it reports the signal
	}
	_ = c.log.Close()
	_ = os.RemoveAll(c.dir)
}
