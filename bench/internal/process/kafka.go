package process

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"aurora-sql/conformance/testbed/kafkanode"
)

// Kafka starts a new broker, with settings such as "num.partitions=4".
func Kafka(ctx context.Context, settings ...string) (*Server, error) {
	return launch(ctx, dial, syscall.SIGKILL, func(dir, port string) (func() *exec.Cmd, error) {
		controller, err := FreePort()
		if err != nil {
			return nil, err
		}
		node := kafkanode.Node{Jars: filepath.Join(dir, "jars"), Dir: dir, Address: "127.0.0.1:" + port, Controller: "127.0.0.1:" + controller}
		if err := FetchJars(ctx, kafkanode.POM, node.Jars); err != nil {
			return nil, err
		}
		return node.Command, node.Format(settings...)
	})
}

func dial(_ context.Context, s *Server) error {
	conn, err := net.Dial("tcp", s.Address)
	if err != nil {
		return err
	}
	return conn.Close()
}

// FetchJars makes a directory with the dependencies of a Maven project. Maven downloads them only the first time.
func FetchJars(ctx context.Context, pom []byte, dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	path := filepath.Join(dir, "pom.xml")
	if err := os.WriteFile(path, pom, 0o644); err != nil {
		return err
	}
	_, err := Output(exec.CommandContext(ctx, "mvn", "--quiet", "--file", path, "dependency:copy-dependencies", "-DoutputDirectory="+dir))
	return err
}
