from core.moved import forward_old_paths

forward_old_paths()
