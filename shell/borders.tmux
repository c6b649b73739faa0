# Shows each pane's seat on its top border. A pane with no seat shows its title.
set -gw pane-border-status top
set -gw pane-border-format '#{?pane_active,#[reverse],} #{?@selfid_label,#{q/h:@selfid_label},#{pane_title}} #[default]'
