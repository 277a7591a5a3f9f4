package commitlog

import "aurora-sql/internal/retention"

// Holds lists the times during which a restore keeps the stream's rows from expiring.
func (s *Stream) Holds() retention.Holds { return nil }

// Holds is that of every stream.
func (l *Log) Holds() retention.Holds { return nil }
