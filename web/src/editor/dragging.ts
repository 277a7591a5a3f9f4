import type { DragEvent } from 'react';
import type { Clip } from '../drawing/clip';
import { addNext } from './adding';

const format = 'application/x-aurora-sql-boxes';

/** The props of a button whose boxes can be dragged to the canvas, or added with a click. */
export function offering(clip: () => Clip) {
  return {
    draggable: true,
    onDragStart: (event: DragEvent) => event.dataTransfer.setData(format, JSON.stringify(clip())),
    onClick: () => addNext(clip()),
  };
}

export const carriesBoxes = (event: DragEvent) => event.dataTransfer.types.includes(format);
export const droppedClip = (event: DragEvent) => JSON.parse(event.dataTransfer.getData(format)) as Clip;
