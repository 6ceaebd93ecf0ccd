/** For a button whose first click changes what it does: the second half of a double click was not meant for that. */
export const isSingle = (click: MouseEvent) => click.detail < 2;
