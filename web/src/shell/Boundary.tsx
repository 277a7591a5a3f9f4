import { Bug } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { problemOf } from '../api/client';
import { Button } from '../ui/Button';
import { Empty } from '../ui/Note';

/** Keeps a fault in one page from blanking the others. */
export class Boundary extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { fault: problemOf(error).message };
  }

  override render() {
    if (this.state.fault === undefined) return this.props.children;
    return (
      <Empty icon={Bug} title="This page has failed">
        <p>{this.state.fault}</p>
        <Button onClick={() => location.reload()}>Reload</Button>
      </Empty>
    );
  }
}
