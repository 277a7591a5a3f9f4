# Every listener is on loopback. The benchmark adds the JobManager's two ports; the system picks the rest.
jobmanager.bind-host: 127.0.0.1
jobmanager.rpc.address: 127.0.0.1
rest.address: 127.0.0.1
rest.bind-address: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
taskmanager.host: 127.0.0.1
web.submit.enable: false

# Flink's shell scripts normally derive these; we start the JVMs directly.
taskmanager.numberOfTaskSlots: 2
taskmanager.cpu.cores: 2
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 128m
taskmanager.memory.task.heap.size: 8064m
taskmanager.memory.task.off-heap.size: 0m
taskmanager.memory.managed.size: 512m
taskmanager.memory.network.min: 64m
taskmanager.memory.network.max: 64m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 256m
taskmanager.memory.jvm-overhead.max: 256m

# Tuned for throughput: state on the heap, no copies between operators, no checkpoints unless the job asks.
execution.target: remote
execution.runtime-mode: STREAMING
state.backend.type: hashmap
pipeline.object-reuse: true
table.local-time-zone: UTC
# These two apply to the queries that turn mini-batching on.
table.exec.mini-batch.allow-latency: 2s
table.exec.mini-batch.size: 50000
