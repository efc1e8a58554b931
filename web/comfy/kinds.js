/** The ids of the pack's nodes. */

export const READER = "SessionMemory_Reader";
export const WRITER = "SessionMemory_Writer";
export const EDITOR = "SessionMemory_FeedbackEditor";
export const CONTEXT_MANAGER = "SessionMemory_ContextManager";
export const SESSION_NODES = [READER, WRITER, EDITOR, "SessionMemory_Favorites", "SessionMemory_Pick"];
