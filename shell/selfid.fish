# Source this from fish. Each function returns selfid's own exit status.

function selfid_whoami; command selfid whoami $argv; end
function selfid_claim; command selfid claim $argv; end
function selfid_where; command selfid where $argv; end
function selfid_send; command selfid send $argv; end
function selfid_spawn; command selfid spawn $argv; end

# Corrects this shell's own terminal variables.
function selfid_env
    command selfid env --shell fish -- $argv | source
    return $pipestatus[1]
end
