function __selfid_complete
    command selfid complete fish -- (commandline --cut-at-cursor --current-process | string collect) 2>/dev/null
    or __fish_complete_path (commandline --current-token)
end
complete --erase --command selfid
complete --command selfid --no-files --arguments '(__selfid_complete)'
