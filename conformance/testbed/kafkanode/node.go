// Package kafkanode runs Apache Kafka as one node, both broker and controller, for the tests and the benchmarks.
package kafkanode

import (
	_ "embed" // for the POM
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// POM is the Maven project whose dependencies are Kafka's jars.
//
//go:embed pom.xml
var POM []byte

// clusterID may be any 16 bytes in base64.
const clusterID = "YXVyb3JhLXNxbC1rYWZrYQ"

// Node is where a node runs.
type Node struct {
	Jars       string // a directory with the dependencies of POM
	Dir        string // a directory for its settings and its data
	Address    string // for clients
	Controller string // a second address, at which it talks to itself
}

// Format makes the node's storage. Settings such as "num.partitions=4" replace those that it would have.
func (n Node) Format(settings ...string) error {
	lines := append([]string{
		"process.roles=broker,controller",
		"node.id=1",
		"controller.quorum.voters=1@" + n.Controller,
		"controller.listener.names=CONTROLLER",
		"listeners=PLAINTEXT://" + n.Address + ",CONTROLLER://" + n.Controller,
		"log.dirs=" + filepath.Join(n.Dir, "data"),
		"offsets.topic.replication.factor=1",
		"offsets.topic.num.partitions=1",
		"transaction.state.log.replication.factor=1",
		"transaction.state.log.min.isr=1",
		"transaction.state.log.num.partitions=1",
		"group.initial.rebalance.delay.ms=0",
		// A node that was killed cannot register again until its last session has expired.
		"broker.heartbeat.interval.ms=500",
		"broker.session.timeout.ms=4000",
	}, settings...)
	if err := os.WriteFile(n.config(), []byte(strings.Join(lines, "\n")), 0o644); err != nil {
		return err
	}
	if output, err := n.java("kafka.tools.StorageTool", "format", "-t", clusterID, "-c", n.config()).CombinedOutput(); err != nil {
		return fmt.Errorf("formatting Kafka's storage with the jars in %s: %w: %s", n.Jars, err, output)
	}
	return nil
}

// Command runs a node that has been formatted. It listens at its address once it is ready.
func (n Node) Command() *exec.Cmd { return n.java("kafka.Kafka", n.config()) }

func (n Node) config() string { return filepath.Join(n.Dir, "server.properties") }

// java gives up the JVM's optimizing compiler and concurrent collector, which would take the CPU from what is being tested.
func (n Node) java(args ...string) *exec.Cmd {
	options := []string{"-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", filepath.Join(n.Jars, "*")}
	return exec.Command("java", append(options, args...)...)
}
