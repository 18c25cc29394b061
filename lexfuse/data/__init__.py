"""The bundled lexica. NOTICE.md gives their authors and licences."""
